package io.github.planfacts.suite.recording;

import io.github.planfacts.sql.interceptor.ConnectionInterceptor;
import java.lang.reflect.Method;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the stack of a statement. Names and lines are costly, so each stack is resolved once. */
final class Callers {
  private static final int MOST_STACKS = 20_000;
  private static final int MOST_CALLERS = 3;
  private static final Pattern GENERIC_CLASS =
      Pattern.compile(".*(\\.Abstract\\w*|Session|Template|Utils?)(\\$.*)?");

  private final StackWalker walker =
      StackWalker.getInstance(Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE), 64);
  private final Set<String> testRoots = ConcurrentHashMap.newKeySet();
  private final Map<Class<?>, CodeKind> kinds = new ConcurrentHashMap<>();
  private final Map<Class<?>, Optional<LoopLines>> loops = new ConcurrentHashMap<>();
  private final Choosers choosers = new Choosers();
  private final Map<Long, Caller> known = new ConcurrentHashMap<>();

  private record Frame(CodeKind kind, StackWalker.StackFrame frame) {
    boolean isOwn() {
      return kind == CodeKind.APPLICATION || kind == CodeKind.PROXY;
    }

    long hash() {
      long method = frame.getDeclaringClass().hashCode();
      return kind == CodeKind.LIBRARY ? method : mix(method, frame.getMethodName().hashCode());
    }
  }

  void addTestClass(Class<?> test) {
    testRoots.add(CodeKind.location(test));
  }

  Caller current() {
    return ofStatement("");
  }

  /** The first statement of a stack decides which of its lines chose the SQL. */
  Caller ofStatement(String text) {
    List<Frame> frames = walker.walk(this::telling);
    long key = hash(frames);
    Caller caller = known.get(key);
    if (caller == null) {
      if (known.size() >= MOST_STACKS) {
        known.clear();
      }
      caller = resolve(frames, text);
      known.put(key, caller);
    }
    return caller;
  }

  /** Whose code has called the connection that is on the stack, through any wrappers. */
  CodeKind ofTheConnection() {
    return kindOf(ConnectionInterceptor.caller());
  }

  /** Innermost first, down to the test framework. */
  private List<Frame> telling(Stream<StackWalker.StackFrame> stack) {
    List<Frame> frames = new ArrayList<>();
    CodeKind last = CodeKind.PLUMBING;
    Iterator<StackWalker.StackFrame> rest = stack.iterator();
    while (last != CodeKind.RUNNER && last != CodeKind.MIGRATION && rest.hasNext()) {
      StackWalker.StackFrame frame = rest.next();
      CodeKind kind = kindOf(frame.getDeclaringClass());
      if (Statement.class.isAssignableFrom(frame.getDeclaringClass())) {
        frames.clear(); // All so far only passes this call on, even if a test has written it.
      }
      // Below a test's frame, any other code may be what repeats it.
      if (kind != CodeKind.PLUMBING || (last == CodeKind.TEST && !frames.isEmpty())) {
        frames.add(new Frame(kind, frame));
      }
      last = kind;
    }
    return frames;
  }

  private CodeKind kindOf(Class<?> type) {
    CodeKind kind = kinds.get(type);
    return kind != null ? kind : kinds.computeIfAbsent(type, any -> CodeKind.of(type, testRoots));
  }

  private Caller resolve(List<Frame> frames, String text) {
    List<Frame> inner = frames.stream().takeWhile(next -> next.kind != CodeKind.TEST).toList();
    List<Frame> outer = frames.subList(inner.size(), frames.size());
    List<Frame> own = inner.stream().filter(Frame::isOwn).toList();
    boolean isRequest = has(inner, CodeKind.WEB);
    boolean isForATest = !outer.isEmpty() || has(frames, CodeKind.RUNNER);
    boolean inheritedCounts = isRequest || !isForATest;
    Optional<Site> innermost = ownSite(own, inheritedCounts).or(() -> librarySite(inner));
    if (has(frames, CodeKind.MIGRATION) || (innermost.isEmpty() && isForATest && !isRequest)) {
      return Caller.notTheApplication(has(inner, CodeKind.FLUSH));
    }
    List<Frame> chosen = text.isEmpty() ? own : fromTheChooser(own, text);
    Optional<Site> site =
        own.isEmpty()
            ? choosers
                .spelling(stackOf(inner, CodeKind.LIBRARY), text)
                .map(frame -> SourceFiles.at(frame, ""))
            : ownSite(chosen, inheritedCounts);
    return new Caller(
        true,
        site.or(() -> innermost).orElse(Site.UNKNOWN),
        innermost.map(Site::method).orElse(""),
        callers(chosen),
        hash(withoutRecursion(own)),
        !outer.isEmpty() ? hash(outer) : own.isEmpty() ? 0 : own.get(own.size() - 1).hash(),
        entrance(inner, outer),
        loop(inner),
        isRequest || !own.isEmpty(),
        has(inner, CodeKind.FLUSH));
  }

  /** Without the frames of helpers that only run the statement. A repository makes its own SQL. */
  private List<Frame> fromTheChooser(List<Frame> own, String text) {
    List<StackWalker.StackFrame> lines =
        stackOf(
            own.stream().takeWhile(next -> next.kind != CodeKind.PROXY).toList(),
            CodeKind.APPLICATION);
    int helpers =
        choosers
            .spelling(lines, text)
            .or(() -> choosers.outsideHelpers(lines))
            .map(lines::indexOf)
            .orElse(0);
    return own.subList(helpers, own.size());
  }

  private static List<StackWalker.StackFrame> stackOf(List<Frame> frames, CodeKind kind) {
    return frames.stream().filter(next -> next.kind == kind).map(Frame::frame).toList();
  }

  /** A test that calls an inherited method, such as {@code deleteAll}, only tends its fixtures. */
  private Optional<Site> ownSite(List<Frame> own, boolean inheritedCounts) {
    Optional<Frame> line = own.stream().filter(next -> next.kind != CodeKind.PROXY).findFirst();
    if (own.isEmpty() || own.get(0).kind != CodeKind.PROXY) {
      return line.map(found -> SourceFiles.at(found.frame, ""));
    }
    StackWalker.StackFrame proxy = own.get(0).frame;
    Class<?> type = CodeKind.ownType(proxy.getDeclaringClass(), testRoots).orElseThrow();
    String method = proxy.getMethodName();
    if (line.isPresent()) {
      return line.map(found -> SourceFiles.at(found.frame, type.getSimpleName() + "." + method));
    }
    // A service's proxy may be all that is left on the stack when its transaction is flushed.
    return Stream.of(type.getMethods())
        .filter(next -> next.getName().equals(method))
        .<Class<?>>map(Method::getDeclaringClass)
        .filter(declaring -> kindOf(declaring) == CodeKind.APPLICATION)
        .findFirst()
        .or(() -> Optional.<Class<?>>of(type).filter(any -> inheritedCounts || !type.isInterface()))
        .map(declaring -> SourceFiles.declaring(declaring, method));
  }

  /** Several callers may share the line, so these tell them apart. */
  private static String callers(List<Frame> own) {
    return own.stream()
        .filter(next -> next.kind == CodeKind.APPLICATION)
        .map(next -> SourceFiles.source(next.frame))
        .distinct()
        .skip(1)
        .limit(MOST_CALLERS)
        .collect(Collectors.joining(", from "));
  }

  private static Optional<Site> librarySite(List<Frame> inner) {
    return inner.stream()
        .filter(next -> next.kind == CodeKind.LIBRARY)
        .map(Frame::frame)
        .min(Comparator.comparing(frame -> GENERIC_CLASS.matcher(frame.getClassName()).matches()))
        .map(frame -> SourceFiles.at(frame, ""));
  }

  private static List<Frame> withoutRecursion(List<Frame> frames) {
    Set<Long> seen = new HashSet<>();
    return frames.stream().filter(next -> seen.add(hash(List.of(next)))).toList();
  }

  private Caller.Entrance entrance(List<Frame> inner, List<Frame> outer) {
    if (has(inner, CodeKind.PARALLEL)) {
      return Caller.Entrance.PARALLEL;
    }
    if (outer.isEmpty()) {
      return Caller.Entrance.UNSEEN;
    }
    return isEnteredOnce(inner, outer) ? Caller.Entrance.ONCE : Caller.Entrance.REPEATED;
  }

  private boolean isEnteredOnce(List<Frame> inner, List<Frame> outer) {
    boolean isDirect =
        inner.isEmpty()
            || inner.get(inner.size() - 1).isOwn()
            || inner.get(inner.size() - 1).kind == CodeKind.WEB;
    return isDirect
        && outer.get(outer.size() - 1).kind == CodeKind.RUNNER
        && outer.subList(0, outer.size() - 1).stream()
            .allMatch(next -> next.kind == CodeKind.TEST && !isInLoop(next.frame).orElse(true));
  }

  private Optional<Site> loop(List<Frame> inner) {
    for (int index = 0; index < inner.size(); index++) {
      Frame next = inner.get(index);
      boolean iterates = index > 0 && inner.get(index - 1).kind == CodeKind.ITERATION;
      if (next.kind == CodeKind.APPLICATION && (iterates || isInLoop(next.frame).orElse(false))) {
        return Optional.of(SourceFiles.at(next.frame, ""));
      }
    }
    return Optional.empty();
  }

  private Optional<Boolean> isInLoop(StackWalker.StackFrame frame) {
    return loops
        .computeIfAbsent(frame.getDeclaringClass(), type -> ClassFile.read(type, LoopLines::read))
        .filter(any -> frame.getLineNumber() > 0)
        .map(
            lines ->
                lines.contains(
                    frame.getMethodName(), frame.getLineNumber(), frame.getByteCodeIndex()));
  }

  private static boolean has(List<Frame> frames, CodeKind kind) {
    return frames.stream().anyMatch(next -> next.kind == kind);
  }

  private static long hash(List<Frame> frames) {
    long hash = 0;
    for (Frame next : frames) {
      // A stream reaches its first element by other frames than the rest.
      if (next.kind != CodeKind.ITERATION) {
        hash = mix(mix(hash, next.hash()), next.frame.getByteCodeIndex());
      }
    }
    return hash;
  }

  static long mix(long hash, long value) {
    return Long.rotateLeft((hash ^ value) * 0x9E3779B97F4A7C15L, 29) + 1;
  }
}
