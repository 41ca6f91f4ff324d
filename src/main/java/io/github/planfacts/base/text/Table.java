package io.github.planfacts.base.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Rows of cells under a header, as CSV and as aligned text. */
public final class Table {
  private final List<List<String>> rows = new ArrayList<>();

  public Table(List<String> header) {
    rows.add(header);
  }

  public void add(List<String> cells) {
    rows.add(cells.stream().map(cell -> Text.brief(cell, 200)).toList());
  }

  public boolean isEmpty() {
    return rows.size() == 1;
  }

  /** The header, and then the rows. */
  public List<List<String>> rows() {
    return List.copyOf(rows);
  }

  public String csv() {
    return rows.stream().map(row -> Csv.row(row.toArray())).collect(Collectors.joining());
  }

  /** Returns the table as text, with the first column aligned left and the others right. */
  public String text() {
    return text(Integer.MAX_VALUE);
  }

  /** The same within a width. A first cell that is too long for it gets a line of its own. */
  public String text(int width) {
    int[] widths = new int[rows.get(0).size()];
    Arrays.setAll(
        widths, column -> rows.stream().mapToInt(row -> row.get(column).length()).max().orElse(0));
    int room = width - Arrays.stream(widths).skip(1).map(cell -> cell + 2).sum();
    widths[0] =
        rows.stream()
            .mapToInt(row -> row.get(0).length())
            .filter(cell -> cell <= room)
            .max()
            .orElse(0);
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      StringJoiner line = new StringJoiner("  ");
      for (int column = 0; column < widths.length; column++) {
        String cell = row.get(column);
        if (cell.length() > widths[column]) {
          text.append(cell).append('\n');
          cell = "";
        }
        String padding = " ".repeat(widths[column] - cell.length());
        line.add(column == 0 ? cell + padding : padding + cell);
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }
}
