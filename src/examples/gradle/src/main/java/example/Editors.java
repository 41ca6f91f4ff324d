package example;

import org.springframework.stereotype.Service;

@Service
class Editors {
  private final Authors authors;

  Editors(Authors authors) {
    this.authors = authors;
  }

  /** Hibernate may send the DELETE only when a test next queries. The audit names this line. */
  public void dismiss(int author) {
    authors.deleteById(author);
  }
}
