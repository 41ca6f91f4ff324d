package io.github.planfacts.report.evidence;

import com.sun.management.OperatingSystemMXBean;
import io.github.planfacts.base.config.Environment;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Describes the machine that the JVM runs on, for the run's metadata. */
public final class Machine {
  private Machine() {}

  public static Map<String, String> describe() {
    Map<String, String> machine = new HashMap<>();
    machine.put("os", Environment.standard("os.name") + " " + Environment.standard("os.version"));
    machine.put("architecture", Environment.standard("os.arch"));
    machine.put("processor", processor());
    machine.put("cores", String.valueOf(Runtime.getRuntime().availableProcessors()));
    machine.put("java", Runtime.version().toString());
    machine.put("java_max_heap_bytes", String.valueOf(Runtime.getRuntime().maxMemory()));
    if (ManagementFactory.getOperatingSystemMXBean() instanceof OperatingSystemMXBean system) {
      machine.put("memory_bytes", String.valueOf(system.getTotalMemorySize()));
    }
    return machine;
  }

  private static String processor() {
    try {
      return Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
          .filter(line -> line.startsWith("model name"))
          .map(line -> line.substring(line.indexOf(':') + 1).strip())
          .findFirst()
          .orElse("unknown");
    } catch (IOException notLinux) {
      return Environment.variable("PROCESSOR_IDENTIFIER").orElse("unknown");
    }
  }
}
