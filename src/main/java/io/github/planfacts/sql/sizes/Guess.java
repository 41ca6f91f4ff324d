package io.github.planfacts.sql.sizes;

import io.github.planfacts.base.text.Text;
import java.util.regex.Pattern;

/**
 * Every guess at data that no export tells of: the names that suggest it, its figure, and its words
 * in a finding. A guess chooses only the likeliest data, and {@link OtherShapes} tries the others.
 */
public enum Guess {
  LARGE_TABLE(1_000_000, "", "%s has 1,000,000 rows"),
  LOOKUP_TABLE(
      10,
      "(?i)(.*_)?(countr(y|ies)|currenc(y|ies)|languages?|locales?|time_?zones?|continents?|nations?|regions?|status(es)?|types?|kinds?|categor(y|ies)|roles?|priorit(y|ies)|specialt(y|ies)|settings?|config(uration)?s?|(feature_?)?(flag|toggle)s?)",
      "%s stays small, as a lookup table does"),
  KEY(1, "(?i)id_?", "%s has no value twice"),
  /** Its values are those of a boolean, an enum, a CHECK or a partition. */
  CHOICE(2, "", "%s has each of its %s values equally often"),
  REFERENCE(10, ".*(_id_?|[a-z]Id|_key|_uuid)", "%s has %3$s rows for each value"),
  /** It is a reference too, and a row's tenant follows from its other references. */
  TENANT(
      10,
      "(?i)(tenant|org|organi[sz]ation|realm|company|workspace)(_?id)?_?",
      "%s has %3$s rows for each value"),
  CATEGORY(
      5,
      "(?i)(.*_)?(status|state|d?type|kind|category|role|level|priority|channel|gender|currency|country|language|locale)_?",
      "%s has %s values equally often, as its name suggests"),
  IDENTITY(
      10,
      "(?i).*(mail|name|login|title|slug|sku|code|ref|reference|number|token|hash|key|phone|url|path)_?",
      "%s has %3$s rows for each value"),
  SHORT_CODE(20, "", "%s has %s values equally often, as its short type suggests"),
  AS_IN_THE_FIXTURE(0, "", "%s has only the %s values of the test's rows, equally often"),
  /** The figure is for all the leading keys of a unique index together. */
  LEADING_KEY(1_000, "", "%s has %s values, since an index has further keys after it"),
  /** The figure is the days that a date spans. */
  TIME(3_650, "", "%s runs up to today, and half of its rows are from the last two years"),
  ANY_OTHER(10, "", "%s has %3$s rows for each value"),
  /** The figure is the share of the rows that hold a searched element, word or key. */
  ELEMENT(0.0001, "", "%s has a searched element in one row of 10,000"),
  PARTIAL_INDEX(0.01, "", "%s passes the test of its partial index in 1%% of the rows"),
  LIVE_ROWS(
      0.9,
      "(?i).*(delet|remov|archiv|discard|revok|activ|enabl).*",
      "%s passes the test of its partial index in 90%% of the rows"),
  /** Few rows may be deleted, but hardly ever are few rows left. */
  DELETION(0, "(?i).*(delet|remov|discard).*", ""),
  /** This names a value, which is one of the rare ones if its column has such. */
  WAITING(
      0,
      "(?i)(pending|queued|enqueued|waiting|new|ready|scheduled|running|processing|in.?progress|retry\\w*|failed|error|un(processed|sent|read))",
      ""),
  /** The figure is the length in bytes from which one value suggests far longer ones. */
  LONG_TEXT(
      120,
      "(?i)(.*_)?(payload|body|contents?|text|message|description|document|json|xml|html|serialized\\w*|comment|(stack_?)?trace|stack|exception|ur[li])_?",
      ""),
  /** In another shape of data, this share of the rows passes a test. */
  RARE(0.0002, "", ""),
  /** In another, a searched column has only so many values. */
  CROWDED(100, "", ""),
  /** And a column that is grouped by has only so many. */
  FEW_GROUPS(20, "", "");

  private final double figure;
  private final Pattern names;
  private final String sentence;

  Guess(double figure, String names, String sentence) {
    this.figure = figure;
    this.names = Pattern.compile(names);
    this.sentence = sentence;
  }

  public double figure() {
    return figure;
  }

  /** Whether a table or a column with this name suggests it. */
  public boolean fits(String name) {
    return !name.isEmpty() && names.matcher(name).matches();
  }

  /**
   * Whether a column, or a key of a document, has a name such as {@code email} or {@code
   * customer_id}.
   */
  public static boolean namesAThing(String name) {
    return !TENANT.fits(name)
        && !CATEGORY.fits(name.replaceFirst("(?i)_?(code|id|key|name)$", ""))
        && (KEY.fits(name) || IDENTITY.fits(name) || REFERENCE.fits(name));
  }

  /** A sentence on a table, or on a column with so many values among so many rows. */
  String about(Object subject, double values, double rows) {
    return sentence.formatted(
            subject, Text.grouped(Math.rint(values)), Text.grouped(Math.rint(rows / values)))
        + ".";
  }
}
