package io.github.planfacts.suite.judging;

import static io.github.planfacts.suite.judging.StatementText.isName;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Rewrites a statement so that it reads the same whichever aliases it was given. */
final class Aliases {
  private static final Pattern AFTER_A_TABLE =
      Pattern.compile(
          "where|on|using|join|inner|left|right|full|cross|natural|set|group|order|having|limit|offset|fetch|for|union|except|intersect|window|returning|tablesample|values|select|default|overriding|with|when|from|to");
  private static final Set<String> STARTS_TABLES = Set.of("from", "using");
  private static final Pattern ENDS_TABLES =
      Pattern.compile("where|group|order|having|limit|window|returning|select|set|for");
  private static final Pattern SET_OPERATION = Pattern.compile("union|except|intersect");

  private final Words words;
  private final BitSet inFromClauses;
  private final List<Table> tables = new ArrayList<>();
  private final Map<String, String> numbered = new HashMap<>();

  /** A name by which a part of the statement knows a table, and the label that replaces it. */
  private record Table(String name, String label, Words.Range scope) {}

  Aliases(Words words) {
    this.words = words;
    this.inFromClauses = inFromClauses(words);
  }

  void resolve() {
    for (int at = 0; at < words.size(); at++) {
      boolean namesAQuery =
          words.at(at - 1).matches("with|recursive|,")
              && words.at(at + 1).equals("as")
              && words.at(at + 2).matches("\\(|not|materialized");
      if (namesAQuery) {
        number(words.at(at));
      }
    }
    renumber();
    IntStream.range(0, words.size())
        .filter(this::startsATable)
        .boxed()
        .toList()
        .forEach(this::table);
    IntStream.range(0, words.size())
        .filter(at -> words.at(at).equals("select"))
        .forEach(this::columns);
    renumber();
    for (int at = 0; at < words.size(); at++) {
      qualify(at);
    }
    for (int at = 0; at < words.size(); at++) {
      if (words.at(at).matches("inner|outer")) {
        words.set(at, "");
      }
    }
  }

  private boolean startsATable(int at) {
    return switch (words.at(at - 1)) {
      case "join", "into" -> true;
      case "from" ->
          !words.at(at - 2).equals("distinct")
              && !words.at(words.opening(at) - 1).matches("extract|substring|trim|overlay");
      case "update" -> words.at(at - 2).matches("|[()]");
      case "using" -> !words.at(at).equals("(") || words.at(at + 1).matches("select|values");
      case "," -> inFromClauses.get(at - 1);
      default -> false;
    };
  }

  private static BitSet inFromClauses(Words words) {
    BitSet inFrom = new BitSet();
    Set<Integer> openings = new HashSet<>();
    for (int at = 0; at < words.size(); at++) {
      if (STARTS_TABLES.contains(words.at(at)) && !words.at(at - 1).equals("distinct")) {
        openings.add(words.opening(at));
      } else if (ENDS_TABLES.matcher(words.at(at)).matches()) {
        openings.remove(words.opening(at));
      }
      inFrom.set(at, openings.contains(words.opening(at)));
    }
    return inFrom;
  }

  /** Strikes out the schema and the alias of the table, function or subquery that starts here. */
  private void table(int start) {
    int at = words.at(start).matches("only|lateral") ? start + 1 : start;
    for (; words.at(at + 1).equals("."); at += 2) {
      words.replace(new Words.Range(at, at + 2), "");
    }
    String name = words.at(at).equals("(") ? "_" : words.at(at);
    int alias = words.next(at);
    alias = words.at(alias).equals("(") ? words.next(alias) : alias;
    int end = words.at(alias).equals("as") ? alias + 2 : alias + 1;
    boolean hasAlias =
        StatementText.NAME.matcher(words.at(end - 1)).matches()
            && !AFTER_A_TABLE.matcher(words.at(end - 1)).matches();
    long namesakes =
        tables.stream().filter(next -> next.label.split("#", -1)[0].equals(name)).count();
    tables.add(
        new Table(
            hasAlias ? words.at(end - 1) : name,
            namesakes == 0 ? name : name + "#" + (namesakes + 1),
            scope(start)));
    if (hasAlias) {
      words.replace(new Words.Range(alias, end), "");
    }
  }

  /** The query around this word, without the others of a UNION. */
  private Words.Range scope(int at) {
    int from = words.opening(at) + 1;
    // Brackets around a join hide none of its tables.
    if (from > 0 && !words.at(from).matches("select|with|insert|update|delete|merge")) {
      return scope(from - 1);
    }
    int to = words.end(from, SET_OPERATION);
    for (; to < at; to = words.end(from, SET_OPERATION)) {
      from = to + 1;
    }
    return new Words.Range(from, to);
  }

  /** An alias of a result is struck out. If other words use it, they get its column or a number. */
  private void columns(int select) {
    for (Words.Range column : words.columns(select)) {
      int last = column.to() - 1;
      String before = words.at(last - 1);
      boolean hasAlias =
          last > column.from()
              && StatementText.NAME.matcher(words.at(last)).matches()
              && (before.equals("as")
                  || (isName(words.at(last))
                      && (isName(before) || before.matches("[)?'\\d].*|end"))));
      if (hasAlias) {
        String alias = words.at(last);
        int end = before.equals("as") ? last - 1 : last;
        words.replace(new Words.Range(end, column.to()), "");
        if (!alias.equals(words.at(end - 1))) {
          replaceUses(alias, new Words.Range(column.from(), end), select);
        }
      }
    }
  }

  private void replaceUses(String alias, Words.Range column, int select) {
    boolean isInner = words.opening(select) >= 0;
    boolean isSorting = false;
    for (int at = 0; at < words.size(); at++) {
      isSorting |= at > select && words.at(at).equals("by");
      if (words.at(at).equals(alias) && (at < column.from() || at >= column.to())) {
        if (isInner) {
          words.set(column.to(), "as " + number(alias));
        } else if (isSorting
            && words.at(at - 1).matches("by|,")
            && !words.at(at + 1).matches("[.(]")) {
          words.set(at, Outline.withoutConstants(qualified(column)));
        }
      }
    }
  }

  private String qualified(Words.Range column) {
    IntStream.range(column.from(), column.to()).forEach(this::qualify);
    return words.text(column);
  }

  private String number(String alias) {
    return numbered.computeIfAbsent(alias, any -> "_" + (numbered.size() + 1));
  }

  private void renumber() {
    for (int at = 0; at < words.size(); at++) {
      if (!words.at(at + 1).equals("(") && !(words.at(at + 1).equals(".") && !tables.isEmpty())) {
        words.set(at, numbered.getOrDefault(words.at(at), words.at(at)));
      }
    }
  }

  /** With one table a column needs no qualifier. With several, it gets its table's label. */
  private void qualify(int at) {
    Optional<String> label =
        tables.stream()
            .filter(next -> next.name.equals(words.at(at)))
            .filter(next -> next.scope.from() <= at && at < next.scope.to())
            .max(Comparator.comparingInt(next -> next.scope.from()))
            .map(Table::label);
    if (words.at(at + 1).equals(".") && at + 2 < words.size()) {
      boolean isKept = label.isPresent() && tables.size() > 1 && !words.at(at + 3).equals(".");
      words.replace(new Words.Range(at, at + 2), "");
      words.set(at + 2, (isKept ? label.get() + "." : "") + words.at(at + 2));
    } else if (words.at(at - 1).matches("of|\\(")
        && words.at(at + 1).matches("|[,)]|skip|nowait")) {
      label.ifPresent(table -> words.set(at, table));
    }
  }
}
