package io.github.planfacts.suite.recording;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.StackWalker.StackFrame;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoopLinesTest {
  private final List<StackFrame> calls = new ArrayList<>();

  private int call() {
    calls.add(StackWalker.getInstance().walk(frames -> frames.skip(1).findFirst()).orElseThrow());
    return 1;
  }

  private void callBeforeBesideInsideAndAfterALoop() {
    call();
    for (int left = call(); left > 0; left--) {
      call();
    }
    call();
  }

  @ParameterizedTest
  @ValueSource(shorts = {61, 200})
  void onlyACallInsideALoopRepeatsInAClassFileOfAnyVersion(short major) throws IOException {
    byte[] classFile = IOUtils.toByteArray(getClass().getResource("LoopLinesTest.class"));
    LoopLines loops = LoopLines.read(ByteBuffer.wrap(classFile).putShort(6, major).array());

    callBeforeBesideInsideAndAfterALoop();

    assertThat(calls)
        .map(
            call ->
                loops.contains(call.getMethodName(), call.getLineNumber(), call.getByteCodeIndex()))
        .containsExactly(false, false, true, false);
  }
}
