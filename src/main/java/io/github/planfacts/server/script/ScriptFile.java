package io.github.planfacts.server.script;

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
import org.apache.commons.lang3.ArrayUtils;

/** Streams a file as lines of SQL and as rows for COPY, holding one line at a time. */
final class ScriptFile implements Lines, AutoCloseable {
  /**
   * The size limit for a statement or line. It is a fraction of the heap because a statement is
   * copied several times on its way to the server, sometimes at two bytes per character.
   */
  static final int LONGEST = (int) Math.min(Runtime.getRuntime().maxMemory() / 16, 512 << 20);

  static final String TOO_LONG =
      "a statement or a line is longer than %s MB, which is a sixteenth of the heap or 512 at most. Look for an open quote; raise -Xmx; or give the rows to COPY, which has no limit."
          .formatted(LONGEST >> 20);

  private final Path path;
  private final InputStream input;
  private final boolean hasByteOrderMark;
  private final byte[] buffer = new byte[UnpackedFile.BUFFER];
  private int position;
  private int limit;
  private byte[] line = new byte[UnpackedFile.BUFFER];
  private int length;
  private long lineNumber;
  private boolean crlf;
  private Charset declaredCharset = UTF_8;
  private boolean sendsRawRows;

  ScriptFile(Path path) {
    UnpackedFile.requireFile(path);
    this.path = path;
    try {
      UnpackedFile unpacked = UnpackedFile.open(path);
      this.input = unpacked.text();
      this.hasByteOrderMark = unpacked.hasByteOrderMark();
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  @Override
  public SourceLine place() {
    return new SourceLine(path, Math.max(lineNumber, 1));
  }

  /** Returns the last line read. Unlike {@link #place}, it gives line 0 if none was read yet. */
  SourceLine linesRead() {
    return new SourceLine(path, lineNumber);
  }

  /** Decodes the following lines in the encoding that has this name in PostgreSQL. */
  void useEncoding(String name) {
    declaredCharset = Encodings.named(name, place());
  }

  /** Opens a file that this one refers to, with this file's declared encoding. */
  ScriptFile open(Path other) {
    ScriptFile file = new ScriptFile(other);
    file.declaredCharset = declaredCharset;
    return file;
  }

  /**
   * Sets whether COPY rows are sent without conversion. They are when the COPY names their
   * encoding, because the server then converts them.
   */
  void leaveRowsAsTheyAre(boolean leave) {
    sendsRawRows = leave;
  }

  private Charset charset() {
    return hasByteOrderMark ? UTF_8 : declaredCharset;
  }

  @Override
  public Optional<String> next() {
    if (!readLine()) {
      return Optional.empty();
    }
    if (length >= LONGEST) {
      throw place().error(TOO_LONG);
    }
    if (ArrayUtils.lastIndexOf(line, (byte) 0, length - 1) >= 0) {
      throw place().error("this is not text. Unpack it, unless it is gzip, and save it as UTF-8.");
    }
    String text = decoded();
    if (lineNumber == 1 && !text.endsWith("\n") && text.strip().contains("\r")) {
      throw place().error("its lines end in CR alone. Save it with LF or CRLF.");
    }
    return Optional.of(text);
  }

  /**
   * Writes the rows that follow a COPY, in UTF-8 unless conversion is turned off. Returns false if
   * the file ends before the {@code \.} line.
   */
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
    if (sendsRawRows || charset().equals(UTF_8)) { // The server validates the encoding.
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
      // Strict decoding takes more memory, so it is used only if a character may be invalid.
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

  /** Reads up to the next line break. A line longer than the limit is read in pieces. */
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
    lineNumber += length == 0 || continues ? 0 : 1;
    boolean endsInCrlf = ended && length >= 2 && line[length - 2] == '\r';
    // CRLF becomes LF only if the first line ends in it. In other files a CR in a string is data.
    crlf |= lineNumber == 1 && endsInCrlf;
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
