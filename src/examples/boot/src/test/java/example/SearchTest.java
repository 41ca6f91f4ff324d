package example;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
class SearchTest {
  @Autowired Customers customers;

  @Test
  void ignoresCapitals() {
    assertThat(customers.namesByEmailInAnyCase("Ada@Example.org")).containsExactly("Ada");
  }
}
