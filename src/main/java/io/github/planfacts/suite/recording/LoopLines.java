package io.github.planfacts.suite.recording;

import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Reads from a class file which lines are inside a loop. A stack alone cannot tell whether the test
 * or the application repeats a call. Lines are used because a coverage agent moves the bytecode.
 * Where it has not, a call that only shares a line with a loop is told apart.
 */
final class LoopLines {

  private final Map<String, BitSet> byMethod = new HashMap<>();
  private final Set<Invocation> besideLoops = new HashSet<>();

  private record Invocation(String method, int line, int at) {}

  private LoopLines() {}

  static LoopLines read(byte[] classFile) {
    LoopLines loops = new LoopLines();
    OffsetReader reader = new OffsetReader(ClassFile.ofKnownVersion(classFile));
    reader.accept(
        ClassFile.eachMethod(name -> loops.new LoopFinder(name, reader)), ClassReader.SKIP_FRAMES);
    return loops;
  }

  /** The line has to be known, and {@code at} is the index of the call in the method's bytecode. */
  boolean contains(String method, int line, int at) {
    return byMethod.getOrDefault(method, new BitSet()).get(line)
        && !besideLoops.contains(new Invocation(method, line, at));
  }

  /** Keeps the index of the instruction that is being visited, which a visitor is not told. */
  private static final class OffsetReader extends ClassReader {
    private int at;

    OffsetReader(byte[] classFile) {
      super(classFile);
    }

    @Override
    protected void readBytecodeInstructionOffset(int offset) {
      at = offset;
    }
  }

  /** A loop is what lies between a jump backwards and its target. */
  private final class LoopFinder extends MethodVisitor {
    private final String method;
    private final OffsetReader reader;
    private final Map<Label, Integer> passed = new HashMap<>();
    private final NavigableMap<Integer, Integer> lineByStart = new TreeMap<>();
    private final BitSet looped = new BitSet();
    private final BitSet calls = new BitSet();

    LoopFinder(String method, OffsetReader reader) {
      super(Opcodes.ASM9);
      this.method = method;
      this.reader = reader;
    }

    @Override
    public void visitLabel(Label label) {
      passed.put(label, reader.at);
    }

    @Override
    public void visitLineNumber(int line, Label start) {
      lineByStart.put(reader.at, line);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
      Integer start = passed.get(target);
      if (start != null) {
        looped.set(start, reader.at + 1);
      }
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      calls.set(reader.at);
    }

    @Override
    public void visitEnd() {
      BitSet lines = byMethod.computeIfAbsent(method, any -> new BitSet());
      // A loop may begin in the middle of a line.
      looped.stream()
          .mapToObj(lineByStart::floorEntry)
          .filter(Objects::nonNull)
          .forEach(line -> lines.set(line.getValue()));
      for (int at : calls.stream().toArray()) {
        Map.Entry<Integer, Integer> line = lineByStart.floorEntry(at);
        if (!looped.get(at) && line != null && lines.get(line.getValue())) {
          besideLoops.add(new Invocation(method, line.getValue(), at));
        }
      }
    }
  }
}
