package example;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.transaction.annotation.Transactional;

@SpringBootTest
@Transactional
class EditorsTest {
  @Autowired Authors authors;
  @Autowired Editors editors;

  @Test
  void dismissesAnAuthor() {
    Author author = new Author();
    author.id = 6;
    author.name = "Author 6";
    authors.saveAndFlush(author);

    editors.dismiss(author.id);

    assertThat(authors.count()).isEqualTo(5);
  }
}
