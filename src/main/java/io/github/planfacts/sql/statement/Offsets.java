package io.github.planfacts.sql.statement;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Token.Kind;
import io.github.planfacts.base.lexer.Tokens;
import java.util.BitSet;
import java.util.Collection;
import java.util.Set;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * The numbers in a statement's OFFSET clauses. An offset may be a sum or a product, such as a page
 * times its size, so their depth is a product that grows with each of them.
 *
 * @param binds the binds among them, counted from 0
 * @param literalDepth the depth of the others
 */
public record Offsets(BitSet binds, double literalDepth) {
  private static final Set<String> ENDS_THE_CLAUSE =
      Set.of("limit", "fetch", "for", "select", "where", "join", "order", "group");

  static Offsets of(Tokens tokens) {
    BitSet binds = new BitSet(0);
    double depth = 1;
    boolean isInClause = false;
    for (int at = 0; at < tokens.size(); at++) {
      Token token = tokens.get(at);
      isInClause =
          token.word().equals("offset") || (isInClause && !ENDS_THE_CLAUSE.contains(token.word()));
      if (isInClause && token.is(Kind.PLACEHOLDER)) {
        binds.set(tokens.placeholdersBefore(at));
      } else if (isInClause && token.is(Kind.NUMBER)) {
        depth *= 1 + NumberUtils.toDouble(token.text().replace("_", ""));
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
