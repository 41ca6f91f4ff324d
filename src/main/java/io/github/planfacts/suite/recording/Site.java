package io.github.planfacts.suite.recording;

import java.util.Comparator;

/**
 * A line of code that runs a statement.
 *
 * @param method such as {@code OwnerController.find}
 * @param path the source file, from the root of the repository if it was found there
 * @param line 0 if it is not known
 * @param repository the repository method that the line calls, or an empty string
 */
public record Site(String method, String path, int line, String repository) {
  /** For a statement that a framework ran with none of the application's code on the stack. */
  static final Site UNKNOWN = new Site("", "", 0, "");

  public static final Comparator<Site> ORDER =
      Comparator.comparing((Site site) -> site.path.isEmpty())
          // A line that calls a repository says more than the repository's own declaration.
          .thenComparing(site -> site.method.equals(site.repository))
          .thenComparing(Site::path)
          .thenComparingInt(Site::line)
          .thenComparing(Site::repository);

  /** The same line under another method's name, unless that is an empty string. */
  Site in(String other) {
    return other.isEmpty() ? this : new Site(other, path, line, repository);
  }

  /** Such as {@code OwnerController.java:131}. */
  public String source() {
    return path.substring(path.lastIndexOf('/') + 1) + (line > 0 ? ":" + line : "");
  }

  @Override
  public String toString() {
    if (path.isEmpty()) {
      return "Code outside the application's classes";
    }
    return repository.isEmpty() || repository.equals(method)
        ? method + ", at " + source()
        : repository + ", called at " + source();
  }
}
