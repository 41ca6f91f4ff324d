package io.github.planfacts.server.source;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.base.machine.Command;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * What to compile, and how.
 *
 * @param training the statements whose profile guides the compiler, if any
 * @param version the version that the source must have, if the patches depend on it
 */
public record Recipe(
    Path source,
    List<Path> patches,
    List<String> configureFlags,
    List<String> compilerFlags,
    List<String> training,
    Optional<String> version) {
  /** Without these libraries a build needs only a compiler, make, bison, flex and Perl. */
  private static final List<String> DEFAULTS =
      List.of("--without-icu", "--without-readline", "--without-zlib");

  /** The profile is taken before link-time optimization, which would only make this build slow. */
  private static final String INSTRUMENT = "-fprofile-generate -fno-lto";

  /** Many files never run in a training. Nor do configure's probes, which a warning would fail. */
  private static final List<String> USE_PROFILE = List.of("-fprofile-use", "-Wno-missing-profile");

  public static Recipe of(Path source, Configuration configuration) {
    return new Recipe(
        source.toAbsolutePath().normalize(),
        List.of(),
        configuration.value(Setting.CONFIGURE).map(SettingValues::configureFlags).orElse(List.of()),
        configuration.value(Setting.CFLAGS).stream().toList(),
        List.of(),
        Optional.empty());
  }

  public Recipe patched(List<Path> more) {
    List<Path> absolute = more.stream().map(patch -> patch.toAbsolutePath().normalize()).toList();
    return new Recipe(
        source, joined(patches, absolute), configureFlags, compilerFlags, training, version);
  }

  public Recipe unpatched() {
    return new Recipe(source, List.of(), configureFlags, compilerFlags, training, version);
  }

  public Recipe configuredWith(List<String> more) {
    return new Recipe(
        source, patches, joined(configureFlags, more), compilerFlags, training, version);
  }

  public Recipe compiledWith(String more) {
    return new Recipe(
        source, patches, configureFlags, joined(compilerFlags, List.of(more)), training, version);
  }

  public Recipe trainedOn(List<String> more) {
    return new Recipe(
        source, patches, configureFlags, compilerFlags, joined(training, more), version);
  }

  /** The build that runs the training. */
  Recipe instrumented() {
    return new Recipe(source, patches, configureFlags, compilerFlags, List.of(), version)
        .compiledWith(INSTRUMENT);
  }

  boolean isInstrumented() {
    return compilerFlags.contains(INSTRUMENT);
  }

  public Recipe requiring(String exactVersion) {
    return new Recipe(
        source, patches, configureFlags, compilerFlags, training, Optional.of(exactVersion));
  }

  /** All the arguments of configure. Of two that contradict each other, the later one wins. */
  List<String> arguments() {
    return Stream.of(
            DEFAULTS,
            configureFlags,
            List.of(
                "--enable-option-checking=fatal",
                "--enable-depend",
                "--disable-rpath",
                "CFLAGS=" + String.join(" ", joined(List.of("-O2"), allCompilerFlags()))))
        .flatMap(List::stream)
        .toList();
  }

  /** The compiler's command, as configure will choose it. */
  List<String> compiler() {
    return configureFlags.stream()
        .filter(flag -> flag.startsWith("CC="))
        .reduce((earlier, later) -> later)
        .map(flag -> List.of(flag.substring("CC=".length()).strip().split("\\s+")))
        .orElseGet(() -> List.of(Command.onPath("gcc").isPresent() ? "gcc" : "cc"));
  }

  /** The flags that were asked for, without those of every build. It may be empty. */
  String flags() {
    return String.join(" ", joined(configureFlags, allCompilerFlags()));
  }

  private List<String> allCompilerFlags() {
    return training.isEmpty() ? compilerFlags : joined(compilerFlags, USE_PROFILE);
  }

  String label() {
    return label("");
  }

  /** Names the files without their folders, which say nothing to the readers of a mail. */
  String label(String revision) {
    return source.getFileName()
        + revision
        + patches.stream().map(patch -> " + " + patch.getFileName()).collect(Collectors.joining());
  }

  /** Tells any two recipes apart. */
  @Override
  public String toString() {
    return (joined(List.of(source), patches).stream()
                .map(Path::toString)
                .collect(Collectors.joining("+"))
            + " "
            + flags()
            + (training.isEmpty()
                ? ""
                : " trained on "
                    + DigestUtils.sha256Hex(String.join("\0", training)).substring(0, 8)))
        .strip();
  }

  private static <T> List<T> joined(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
