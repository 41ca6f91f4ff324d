package io.github.planfacts.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.apache.commons.io.IOUtils;

/** Streams a file as lines of SQL and as rows for COPY, holding one line at a time. */
final class ScriptFile implements Lines, AutoCloseable {
  /** On its way to the server a statement is copied several times, some at two bytes a letter. */
  static final int LONGEST = (int) Math.min(Runtime.getRuntime().maxMemory() / 16, 512 << 20);

  static final String TOO_LONG =
      "a statement or a line is longer than %s MB, which is a sixteenth of the heap or 512 at most. Look for an open quote; raise -Xmx; or give the rows to COPY, which has no limit."
          .formatted(LONGEST >> 20);

  private final Path path;
  private final InputStream input;
  private final boolean marked;
  private final byte[] buffer = new byte[Packaging.BUFFER];
  private int position;
  private int limit;
  private byte[] line = new byte[Packaging.BUFFER];
  private int length;
  private long number;
  private boolean crlf;
  private Charset declared = UTF_8;
  private boolean leavesRows;

  ScriptFile(Path path) {
    Packaging.requireFile(path);
    this.path = path;
    try {
      Packaging unpacked = Packaging.remove(path);
      this.input = unpacked.text();
      this.marked = unpacked.marked();
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  @Override
  public Place place() {
    return new Place(path, Math.max(number, 1));
  }

  /** Line 0 before the first has been read. */
  Place linesRead() {
    return new Place(path, number);
  }

  /** From the next line on. The name is PostgreSQL's. */
  void useEncoding(String name) {
    declared = Encodings.named(name, place());
  }

  /** Another file, which this one names, and which is read in the same encoding. */
  ScriptFile open(Path other) {
    ScriptFile file = new ScriptFile(other);
    file.declared = declared;
    return file;
  }

  /** Whether the next COPY names its rows' encoding, so that the server converts them. */
  void leaveRowsAsTheyAre(boolean leave) {
    leavesRows = leave;
  }

  private Charset charset() {
    return marked ? UTF_8 : declared;
  }

  @Override
  public Optional<String> next() {
    if (!readLine()) {
      return Optional.empty();
    }
    if (length >= LONGEST) {
      throw place().error(TOO_LONG);
    }
    for (int i = 0; i < length; i++) {
      if (line[i] == 0) {
        throw place()
            .error("this is not text. Unpack it, unless it is gzip, and save it as UTF-8.");
      }
    }
    String text = decoded();
    if (number == 1 && !text.endsWith("\n") && text.strip().contains("\r")) {
      throw place().error("its lines end in CR alone. Save it with LF or CRLF.");
    }
    return Optional.of(text);
  }

  /** Passes on the rows that follow a COPY, in UTF-8. False if their end mark never came. */
  boolean copyUpToMark(OutputStream rows) throws IOException {
    while (readLine()) {
      if (isEndMark()) {
        return true;
      }
      write(rows);
    }
    return false;
  }

  void copyAll(OutputStream rows) throws IOException {
    while (readLine()) {
      write(rows);
    }
  }

  private void write(OutputStream rows) throws IOException {
    if (leavesRows || charset().equals(UTF_8)) { // The server checks it.
      rows.write(line, 0, length);
    } else {
      rows.write(decoded().getBytes(UTF_8));
    }
  }

  private boolean isEndMark() {
    return length >= 2
        && line[0] == '\\'
        && line[1] == '.'
        && new String(line, 2, length - 2, UTF_8).isBlank();
  }

  private String decoded() {
    String text = new String(line, 0, length, charset());
    try {
      // The strict way takes more memory, and is needed only if something was replaced.
      return text.indexOf('\uFFFD') < 0
          ? text
          : charset().newDecoder().decode(ByteBuffer.wrap(line, 0, length)).toString();
    } catch (CharacterCodingException e) {
      throw place()
          .error(
              "this is not %s. Save the file as UTF-8, or begin it with a line like SET client_encoding = 'WIN1252';"
                  .formatted(charset()));
    }
  }

  /** Reads up to the next line break; of a longer line than the limit, a piece. */
  private boolean readLine() {
    boolean continues = length >= LONGEST && line[length - 1] != '\n';
    length = 0;
    boolean ended = false;
    while (!ended && length < LONGEST && fill()) {
      int end = position;
      while (end < limit && !ended) {
        ended = buffer[end++] == '\n';
      }
      int needed = length + end - position;
      if (needed > line.length) {
        line = Arrays.copyOf(line, Math.min(2 * needed, LONGEST + buffer.length));
      }
      System.arraycopy(buffer, position, line, length, end - position);
      length = needed;
      position = end;
    }
    number += length == 0 || continues ? 0 : 1;
    boolean endsInCrlf = ended && length >= 2 && line[length - 2] == '\r';
    // The first line tells how the file was saved. Otherwise a CR in a string is data.
    crlf |= number == 1 && endsInCrlf;
    if (crlf && endsInCrlf) {
      line[--length - 1] = '\n';
    }
    return length > 0;
  }

  private boolean fill() {
    if (position == limit) {
      position = 0;
      try {
        limit = IOUtils.read(input, buffer);
      } catch (IOException e) {
        throw unreadable(e);
      }
    }
    return limit > 0;
  }

  private SetupException unreadable(IOException cause) {
    return place().error("the file is damaged or cut short (" + cause + "). Get it again.");
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(input);
  }
}
