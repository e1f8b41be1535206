package dev.loam.internal.commands.find;

import dev.loam.Find;
import dev.loam.Where;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.Optional;

/** The binary encoding of a {@link Find}, for the wire and Raft's log. */
public final class FindCodec {
  private FindCodec() {}

  public static Encoder encode(Find find, Encoder out) {
    out.key(find.key()).number(find.tests().size());
    for (Where test : find.tests()) {
      out.text(test.field()).choice(test.relation()).text(test.operand());
    }
    out.number(find.fields().size());
    for (String field : find.fields()) {
      out.text(field);
    }
    out.text(find.prefix()).number(find.limit()).flag(find.isReversed());
    encode(find.sortField(), out);
    encode(find.after(), out);
    encode(find.before(), out);
    encode(find.cursor(), out);
    return out;
  }

  private static void encode(Optional<String> text, Encoder out) {
    out.flag(text.isPresent());
    if (text.isPresent()) {
      out.text(text.get());
    }
  }

  public static Find decode(Decoder in) {
    Find find = Find.in(in.key());
    Where[] tests = new Where[in.count()];
    for (int i = 0; i < tests.length; i++) {
      tests[i] = new Where(in.text(), in.choice(Where.Relation.values()), in.text());
    }
    String[] fields = new String[in.count()];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = in.text();
    }
    find = find.where(tests).select(fields).prefix(in.text()).limit(in.number());
    find = in.flag() ? find.reverse() : find;
    find = in.flag() ? find.sort(in.text()) : find;
    find = in.flag() ? find.after(in.text()) : find;
    find = in.flag() ? find.before(in.text()) : find;
    return in.flag() ? find.cursor(in.text()) : find;
  }
}
