package io.github.planfacts.sql.statement;

import java.util.BitSet;
import java.util.Collection;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The numbers in a statement's OFFSET clauses. An offset may be a sum or a product, such as a page
 * times its size, so their depth is a product that grows with each of them.
 *
 * @param binds the binds among them, counted from 0
 * @param literalDepth the depth of the others
 */
public record Offsets(BitSet binds, double literalDepth) {
  private static final Pattern CLAUSE =
      Pattern.compile(
          "(?s)\\boffset\\b.*?(?=\\b(limit|fetch|for|select|where|join|order|group)\\b|$)");
  private static final Pattern NUMBER = Pattern.compile("\\b\\d++\\b");

  static Offsets none() {
    return new Offsets(new BitSet(0), 1);
  }

  static Offsets of(MaskedText text) {
    BitSet binds = new BitSet();
    double depth = 1;
    for (MatchResult clause : CLAUSE.matcher(text.code()).results().toList()) {
      text.bindAt().subMap(clause.start(), clause.end()).values().forEach(binds::set);
      for (MatchResult number : NUMBER.matcher(clause.group()).results().toList()) {
        depth *= 1 + Double.parseDouble(number.group());
      }
    }
    return new Offsets(binds, depth);
  }

  public double depth(Collection<RecordedBind> values) {
    double depth = literalDepth;
    int index = 0;
    for (RecordedBind bind : values) {
      if (binds.get(index++) && bind.value() instanceof Number number) {
        depth *= 1 + number.doubleValue();
      }
    }
    return depth;
  }
}
