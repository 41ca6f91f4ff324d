package io.github.planfacts.suite.recording;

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
          ".*\\.(Jdbc|Sql|Db|Query)\\w*(Runner|Helper|Template|Utils?|Executor|Support)(\\$.*)?");

  private final Map<Class<?>, Optional<SqlInCode>> code = new ConcurrentHashMap<>();

  /** The frame whose method spells out most of the statement. */
  Optional<StackWalker.StackFrame> spelling(List<StackWalker.StackFrame> frames, String statement) {
    ToIntFunction<StackWalker.StackFrame> spelled =
        frame ->
            code.computeIfAbsent(
                    frame.getDeclaringClass(), type -> ClassFile.read(type, SqlInCode::read))
                .map(known -> known.longestPiece(frame.getMethodName(), statement))
                .orElse(0);
    return frames.stream()
        .limit(MOST_HELPERS + 1L)
        .filter(frame -> frames.size() > 1 && spelled.applyAsInt(frame) > 0)
        .min(Comparator.comparingInt(frame -> -spelled.applyAsInt(frame)));
  }

  /** The innermost frame outside the classes that are named like a helper. */
  static Optional<StackWalker.StackFrame> outsideHelpers(List<StackWalker.StackFrame> frames) {
    return frames.stream()
        .filter(frame -> !HELPER.matcher(frame.getClassName()).matches())
        .findFirst();
  }
}
