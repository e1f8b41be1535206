package dev.loam.internal.storage.tree;

import dev.loam.Value;
import dev.loam.internal.value.codec.Decoder;

/**
 * The levels of nesting beneath a member. With them a move keeps to the limit on depth without a
 * look at what it moves.
 */
public final class Heights {
  private Heights() {}

  /** Returns a member's height or, for a numbered branch, the greatest that it has had. */
  public static int of(Member member) {
    if (member instanceof Branch branch) {
      return branch.isPacked()
          ? ofMembers(
              Decoder.trusted(branch.array, branch.from, branch.from + branch.length),
              branch.type,
              (int) branch.size)
          : branch.height;
    }
    return member instanceof Node || DueIndex.isMark(member)
        ? 0
        : ofValue(Decoder.trusted(member.bytes(), 0, member.length()));
  }

  private static int ofValue(Decoder in) {
    Value.Type type = in.choice(Records.TYPES);
    if (type.isScalar()) {
      in.skipBytes();
      return 0;
    }
    return ofMembers(in, type, in.count());
  }

  private static int ofMembers(Decoder in, Value.Type container, int count) {
    int height = 0;
    for (int i = 0; i < count; i++) {
      if (container == Value.Type.OBJECT) {
        in.skipBytes();
      }
      height = Math.max(height, 1 + ofValue(in));
    }
    return height;
  }
}
