package io.github.planfacts.suite.recording;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Reads from a class file which pieces of SQL each method spells out. That tells the method that
 * chose a statement from a helper that only runs it.
 */
final class SqlInCode {
  /** A helper spells these out too, around the names that it is given. */
  private static final Pattern ONLY_KEYWORDS =
      Pattern.compile(
          "(\\W++|\\b(select|from|where|insert|into|values|update|set|delete|and|or|in|order|by|limit|offset|count|for|skip|locked)\\b)*+");

  private static final int SHORTEST = 12;

  /** Where a value or another piece goes: in a concatenation, a format or a template. */
  private static final Pattern GAP =
      Pattern.compile("[\\x01\\x02?]|%[\\d$<]*[sd]|[#$]?\\{[^}]*}|(?<!:):\\w+");

  private final Map<String, Set<String>> byMethod = new HashMap<>();
  private final Set<String> readingFields = new HashSet<>();

  private final Set<String> callingJdbc = new HashSet<>();

  private SqlInCode() {}

  static SqlInCode read(byte[] classFile) {
    SqlInCode code = new SqlInCode();
    new ClassReader(ClassFile.ofKnownVersion(classFile))
        .accept(
            ClassFile.eachMethod(name -> code.new Collector(name)),
            ClassReader.SKIP_FRAMES | ClassReader.SKIP_DEBUG);
    return code;
  }

  /**
   * The length of the method's longest piece of the statement, which may be just its table. A
   * field's text is set as its class or object is made.
   */
  int longestPiece(String method, String statement) {
    String whole = plain(statement);
    return (readingFields.contains(method)
            ? Stream.of(method, "<init>", "<clinit>")
            : Stream.of(method))
        .flatMap(name -> byMethod.getOrDefault(name, Set.of()).stream())
        .filter(
            piece ->
                (piece.length() >= SHORTEST && piece.contains(" "))
                    ? whole.contains(piece)
                    : Stream.of("from ", "update ", "into ")
                        .anyMatch(word -> (whole + " ").contains(word + piece + " ")))
        .mapToInt(String::length)
        .max()
        .orElse(0);
  }

  boolean callsJdbc(String method) {
    return callingJdbc.contains(method);
  }

  private static String plain(String text) {
    return StringUtils.normalizeSpace(text).toLowerCase(Locale.ROOT);
  }

  private final class Collector extends MethodVisitor {
    private final String method;

    Collector(String method) {
      super(Opcodes.ASM9);
      this.method = method;
    }

    @Override
    public void visitLdcInsn(Object value) {
      if (value instanceof String text) {
        GAP.splitAsStream(text)
            .map(SqlInCode::plain)
            .filter(piece -> !ONLY_KEYWORDS.matcher(piece).matches())
            .forEach(byMethod.computeIfAbsent(method, any -> new HashSet<>())::add);
      }
    }

    @Override
    public void visitInvokeDynamicInsn(
        String name, String descriptor, Handle bootstrap, Object... arguments) {
      Stream.of(arguments).forEach(this::visitLdcInsn);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      if (owner.startsWith("java/sql/") || owner.startsWith("org/springframework/jdbc/")) {
        callingJdbc.add(method);
      }
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      if (descriptor.equals("Ljava/lang/String;")) {
        readingFields.add(method);
      }
    }
  }
}
