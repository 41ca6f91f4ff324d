package io.github.planfacts.base.text;

import java.util.Arrays;
import org.apache.commons.csv.CSVFormat;

/** Writes CSV rows, escaping text that a spreadsheet would read as a formula. */
public final class Csv {
  private Csv() {}

  /** One row, with its line feed. */
  public static String row(Object... cells) {
    return CSVFormat.DEFAULT.format(Arrays.stream(cells).map(Csv::cell).toArray()) + "\n";
  }

  private static String cell(Object value) {
    String text = value instanceof Double number ? Text.plain(number) : value.toString();
    boolean readsAsFormula = text.matches("(?s)\\s*[=+@-].*") && !text.matches("-[\\d.]+");
    return readsAsFormula ? "'" + text : text;
  }
}
