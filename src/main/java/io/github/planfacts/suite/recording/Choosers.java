package io.github.planfacts.suite.recording;

import java.lang.StackWalker.StackFrame;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;

/** Finds among the lines of a stack the one that chose a statement's SQL. */
final class Choosers {
  /** Each frame takes the reading of a class file. */
  private static final int MOST_HELPERS = 12;

  private static final Pattern HELPER =
      Pattern.compile(
          ".*\\.(Db|Sql|Jdbc|Database|(Jdbc|Sql|Db|Query)\\w*(Runner|Helper|Template|Utils?|Executor|Support))(\\$.*)?");

  private final Map<Class<?>, Optional<SqlInCode>> code = new ConcurrentHashMap<>();

  /** The frame whose method spells out most of the statement. */
  Optional<StackFrame> spelling(List<StackFrame> frames, String statement) {
    ToIntFunction<StackFrame> spelled =
        frame ->
            codeOf(frame)
                .map(known -> known.longestPiece(frame.getMethodName(), statement))
                .orElse(0);
    return frames.stream()
        .limit(MOST_HELPERS + 1L)
        .filter(frame -> frames.size() > 1 && spelled.applyAsInt(frame) > 0)
        .min(Comparator.comparingInt(frame -> -spelled.applyAsInt(frame)));
  }

  /**
   * The innermost frame that is neither named like a helper, nor passes a text that it is given on
   * to JDBC.
   */
  Optional<StackFrame> outsideHelpers(List<StackFrame> frames) {
    return frames.stream()
        .filter(frame -> !HELPER.matcher(frame.getClassName()).matches())
        .filter(
            frame ->
                !frame.getClassName().equals(frames.get(0).getClassName())
                    || !frame.getDescriptor().startsWith("(Ljava/lang/String;")
                    || codeOf(frame)
                        .filter(known -> known.callsJdbc(frames.get(0).getMethodName()))
                        .isEmpty())
        .findFirst();
  }

  private Optional<SqlInCode> codeOf(StackFrame frame) {
    return code.computeIfAbsent(
        frame.getDeclaringClass(), type -> ClassFile.read(type, SqlInCode::read));
  }
}
