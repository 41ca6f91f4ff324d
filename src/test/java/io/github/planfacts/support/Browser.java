package io.github.planfacts.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Chromium at 1280 by 800, which leaves a screenshot of each page in target/screenshots. */
public final class Browser {
  private Browser() {}

  /** The page's markup once its scripts have run, without those. */
  public static String page(String address, String name, Path folder) throws IOException {
    Path screenshots = Files.createDirectories(Path.of("target/screenshots").toAbsolutePath());
    List<String> command =
        new ArrayList<>(
            List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + Files.createTempDirectory(folder, "profile"),
                "--window-size=1280,800",
                "--virtual-time-budget=5000",
                "--screenshot=" + screenshots.resolve(name + ".png"),
                "--dump-dom",
                address));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox"); // It will not start as root otherwise.
    }
    return Shell.run(new ProcessBuilder(command)).replaceAll("(?s)<script.*?</script>", "");
  }

  public static String words(String page) {
    return page.replaceAll("<[^>]*+>", " ").replaceAll("\\s+", " ");
  }
}
