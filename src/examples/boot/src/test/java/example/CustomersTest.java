package example;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.transaction.annotation.Transactional;

@SpringBootTest
class CustomersTest {
  @Autowired Customers customers;

  @Test
  void findsACustomer() {
    assertThat(customers.namesByEmail("ada@example.org")).containsExactly("Ada");
  }

  @Test
  @Transactional
  void renamesACustomer() {
    assertThat(customers.rename(2, "Turing")).isOne();
  }
}
