package io.github.planfacts.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;

/** Chromium at 1280 by 800, which leaves a screenshot of each page in target/screenshots. */
public final class Browser {
  private static final String USER =
      """
      <script>
      const pause = () => new Promise((resume) => setTimeout(resume, 100));
      async function find(selector, text = "") {
        for (;; await pause()) {
          const found = [...document.querySelectorAll(selector)].find((it) => it.textContent.includes(text));
          if (found) return found;
        }
      }
      function see(text) {
        document.body.dataset.seen = (document.body.dataset.seen ?? "") + encodeURIComponent(text + "\\n");
      }
      (async () => { %s; see("Done."); })().catch(see);
      </script>
      """;

  private Browser() {}

  /**
   * Acts as a user on a copy of a page. The script may {@code await find(selector, text)} and
   * {@code await pause()}.
   *
   * @return a line for each text that the script gave to {@code see}
   */
  public static String use(Path page, String script, String name, Path folder) throws IOException {
    Path copy = folder.resolve(name + ".html");
    Files.writeString(copy, Files.readString(page) + USER.formatted(script));
    String seen =
        StringUtils.substringBetween(
            page(copy.toUri().toString(), name, folder), "data-seen=\"", "\"");
    String lines = URLDecoder.decode(Objects.toString(seen, ""), StandardCharsets.UTF_8);
    assertThat(lines).as("What the script saw before it stopped").endsWith("Done.\n");
    return StringUtils.substringBeforeLast(lines, "Done.");
  }

  public static Path screenshot(String name) {
    return Path.of("target/screenshots", name + ".png").toAbsolutePath();
  }

  /** The page's markup once its scripts have run, without those. */
  public static String page(String address, String name, Path folder) throws IOException {
    Files.createDirectories(screenshot(name).getParent());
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
                "--screenshot=" + screenshot(name),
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
