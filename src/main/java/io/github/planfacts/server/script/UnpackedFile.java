package io.github.planfacts.server.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.SetupException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/**
 * A file's text, decompressed if it is gzip, and without its byte order mark.
 *
 * @param hasByteOrderMark whether the file had one; if so, the text is UTF-8 whatever encoding the
 *     script declares
 */
record UnpackedFile(InputStream text, boolean hasByteOrderMark) {
  static final int BUFFER = 1 << 16;

  static void requireFile(Path file) {
    if (Files.isDirectory(file)) {
      throw new SetupException(
          file
              + " is a folder. Name its SQL files, in order; or, for one of pg_dump's, make one with pg_restore -f dump.sql.");
    }
    if (!Files.isReadable(file)) {
      throw new SetupException(
          "There is no readable file " + file.toAbsolutePath() + ". Check its path and rights.");
    }
  }

  static UnpackedFile open(Path file) throws IOException {
    InputStream bytes = new BufferedInputStream(Files.newInputStream(file), BUFFER);
    try {
      if (startsWith(bytes, "\037\213")) {
        bytes = new BufferedInputStream(new GZIPInputStream(bytes, BUFFER), BUFFER);
      }
      if (startsWith(bytes, "PGDMP") || startsWith(bytes, "toc.dat\0")) {
        throw new SetupException(
            file + " is an archive of pg_dump's. Make SQL of it with pg_restore -f dump.sql.");
      }
      return withoutMark(bytes);
    } catch (IOException | RuntimeException e) {
      bytes.close();
      throw e;
    }
  }

  /** Removes the byte order mark and converts UTF-16, which PowerShell's {@code >} writes. */
  private static UnpackedFile withoutMark(InputStream bytes) throws IOException {
    BOMInputStream text =
        BOMInputStream.builder()
            .setInputStream(bytes)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    if (!text.hasBOM() || text.hasBOM(ByteOrderMark.UTF_8)) {
      return new UnpackedFile(text, text.hasBOM());
    }
    Charset charset = Charset.forName(text.getBOMCharsetName());
    return new UnpackedFile(
        ReaderInputStream.builder()
            .setReader(new InputStreamReader(text, charset.newDecoder()))
            .setCharset(UTF_8)
            .get(),
        true);
  }

  private static boolean startsWith(InputStream bytes, String magic) throws IOException {
    bytes.mark(magic.length());
    String start = new String(bytes.readNBytes(magic.length()), ISO_8859_1);
    bytes.reset();
    return start.equals(magic);
  }
}
