package io.github.planfacts.suite.recording;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** The bytecode of a class on the stack. */
final class ClassFile {
  private static final int VERSION_OFFSET = 4;
  private static final int JAVA_17 = 61;

  private ClassFile() {}

  /** It is empty if the class file cannot be read. */
  static <T> Optional<T> read(Class<?> type, Function<byte[], T> reader) {
    try (InputStream bytes =
        type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
      return bytes == null ? Optional.empty() : Optional.of(reader.apply(bytes.readAllBytes()));
    } catch (IOException | RuntimeException unreadable) {
      return Optional.empty();
    }
  }

  /** ASM refuses a version that it does not know, although code looks the same in all. */
  static byte[] ofKnownVersion(byte[] classFile) {
    return ByteBuffer.wrap(classFile.clone()).putInt(VERSION_OFFSET, JAVA_17).array();
  }

  /** Hands each method to the visitor that is made for its name. */
  static ClassVisitor eachMethod(Function<String, MethodVisitor> visitor) {
    return new ClassVisitor(Opcodes.ASM9) {
      @Override
      public MethodVisitor visitMethod(
          int access,
          String name,
          String descriptor,
          @Nullable String signature,
          String @Nullable [] exceptions) {
        return visitor.apply(name);
      }
    };
  }
}
