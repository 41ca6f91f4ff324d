package io.github.planfacts.audit.judging;

import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.sql.statement.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A text of SQL or PL/pgSQL, read for the names in it. It cannot tell a table from a variable, so
 * the catalog decides what they are. A name without a schema has an empty one.
 *
 * @param text without comments and the content of literals
 */
record Code(String text) {
  private static final String PART = "\"(?:[^\"]|\"\")++\"|(?<![\\w$])[\\p{L}_][\\p{L}\\d_$]*+";
  private static final String NAME = "(?:(" + PART + ")\\s*\\.\\s*)?+(" + PART + ")";
  private static final String ONLY = "[\\s(]*+(?:ONLY\\b[\\s(]*+)?+";
  private static final Pattern WORD = pattern(NAME);
  private static final Pattern CALL = pattern(NAME + "\\s*\\(");
  private static final Pattern CAST = pattern("(?:::|\\bAS\\b)\\s*" + NAME);
  private static final Pattern OPERATOR = pattern("[-+*/<>=~!@#%^&|`?]++");
  private static final Pattern INSERT = pattern("\\bINSERT\\s+INTO\\b\\s*" + NAME);
  private static final Pattern READ =
      pattern(
          "\\b(?:FROM|JOIN|UPDATE|TABLE|USING|TRUNCATE|COPY|VIEW|MERGE\\s+INTO)\\b"
              + ONLY
              + NAME
              + "(?!\\s*\\()");
  private static final Pattern LISTED = pattern("," + ONLY + NAME + "(?!\\s*[(.])");
  private static final Pattern LIST_OF_TABLES =
      pattern("\\b(?:FROM|USING)\\b(.*?)(?=;|\\bLOOP\\b|$)");

  /** FROM in these introduces no table. */
  private static final Pattern OTHER_FROM =
      pattern(
          "\\bDISTINCT\\s+FROM\\b|\\b(?:extract|substring|trim|overlay)\\s*\\([^();]*?\\bFROM\\b");

  /** These run a statement that is put together as they run. */
  private static final Pattern DYNAMIC =
      pattern(
          "\\bEXECUTE\\b|\\b(?:(?:query|table|schema|database)_to_xml\\w*|ts_stat|dblink\\w*|crosstab\\d?|connectby)\\s*\\(");

  private static final Pattern UPSERT = pattern("\\bDO\\s+UPDATE\\b");

  private static final Pattern BUILT_IN =
      pattern(
          "select|from|where|and|or|not|in|any|all|on|join|exists|count|sum|min|max|avg|coalesce|lower|upper|text|int|integer|bigint|smallint|numeric|date|timestamp|uuid|boolean|character|double|[-+*/<>=!]{1,2}\\??|\\?|!?~~\\*?");
  private static final Pattern WRITE = pattern("\\b(?:INSERT|UPDATE|DELETE|MERGE)\\b");

  static Code of(String source) {
    return new Code(
        SqlText.tokens(source).stream()
            .map(token -> SqlText.isComment(token) ? " " : SqlText.isLiteral(token) ? "''" : token)
            .collect(Collectors.joining()));
  }

  private static Pattern pattern(String regex) {
    return Pattern.compile(regex, Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
  }

  List<Name> words() {
    return names(WORD, text);
  }

  List<Name> calls() {
    return names(CALL, text);
  }

  List<Name> casts() {
    return names(CAST, text);
  }

  List<String> operators() {
    return OPERATOR.matcher(text).results().map(MatchResult::group).distinct().toList();
  }

  List<Name> inserts() {
    return names(INSERT, text);
  }

  /** What stands where a table is searched, for reading or for a change. */
  List<Name> reads() {
    String plain = OTHER_FROM.matcher(text).replaceAll(" ");
    List<Name> all = new ArrayList<>(names(READ, plain));
    LIST_OF_TABLES
        .matcher(plain)
        .results()
        .forEach(list -> all.addAll(names(LISTED, list.group(1))));
    if (UPSERT.matcher(text).find()) {
      all.addAll(inserts());
    }
    return all;
  }

  /** Whether it only reads, with PostgreSQL's commonest functions, casts and operators. */
  boolean isPlainQuery() {
    return !WRITE.matcher(text).find()
        && operators().stream().allMatch(BUILT_IN.asMatchPredicate())
        && Stream.concat(calls().stream(), casts().stream())
            .allMatch(name -> name.schema().isEmpty() && BUILT_IN.matcher(name.name()).matches());
  }

  boolean isDynamic() {
    return DYNAMIC.matcher(text).find();
  }

  boolean has(String regex) {
    return pattern(regex).matcher(text).find();
  }

  /** Whether an UPDATE in it may set the column. A plan does not tell. */
  boolean assigns(String column) {
    String name = "\"?" + Pattern.quote(column) + "\"?";
    return has(
        "(\\bSET\\b|,)\\s*("
            + name
            + "\\s*[=\\[.]|\\(([^()]*,)?\\s*"
            + name
            + "\\s*(,[^()]*)?\\)\\s*=)");
  }

  /** Whether every INSERT in it lists the column. */
  boolean inserts(String column) {
    return pattern("\\bINSERT\\b[^(;]*+(?:\\(([^()]*+)\\))?")
        .matcher(text)
        .results()
        .allMatch(
            list ->
                names(WORD, Objects.toString(list.group(1), "")).contains(new Name("", column)));
  }

  private static List<Name> names(Pattern pattern, String text) {
    return pattern
        .matcher(text)
        .results()
        .map(
            name ->
                new Name(unquoted(Objects.toString(name.group(1), "")), unquoted(name.group(2))))
        .distinct()
        .toList();
  }

  private static String unquoted(String part) {
    return part.startsWith("\"")
        ? part.substring(1, part.length() - 1).replace("\"\"", "\"")
        : part.toLowerCase(Locale.ROOT);
  }
}
