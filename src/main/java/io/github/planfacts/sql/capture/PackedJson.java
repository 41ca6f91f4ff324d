package io.github.planfacts.sql.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** A plan's JSON, compressed. Two are equal if their text is. */
record PackedJson(ByteBuffer deflated) {
  static PackedJson of(String json) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream packing = new DeflaterOutputStream(packed)) {
      packing.write(json.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new PackedJson(ByteBuffer.wrap(packed.toByteArray()));
  }

  int bytes() {
    return deflated.capacity();
  }

  String text() {
    byte[] packed = new byte[bytes()];
    deflated.get(0, packed);
    try (InputStream unpacking = new InflaterInputStream(new ByteArrayInputStream(packed))) {
      return new String(unpacking.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
