package dev.loam.internal.commands.tree;

import dev.loam.IfExists;
import dev.loam.Key;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.SubtreeEditor;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;

/** Moves or copies a node with all beneath it, and gives the commit's revision. */
public record Relocate(SubtreeEditor.Mode mode, Key from, Key to, IfExists ifExists)
    implements WriteCommand<Long>, Returns.OfLong {
  public static Relocate decode(Decoder in) {
    return new Relocate(
        in.choice(SubtreeEditor.Mode.values()),
        in.key(),
        in.key(),
        in.flag() ? IfExists.REPLACE : IfExists.REFUSE);
  }

  @Override
  public Long run(Context context) {
    new SubtreeEditor(context).place(mode, from, to, ifExists);
    return context.revision();
  }

  @Override
  public void encode(Encoder out) {
    CommandCode.RELOCATE.writeTo(out).choice(mode).key(from).key(to);
    out.flag(ifExists == IfExists.REPLACE);
  }
}
