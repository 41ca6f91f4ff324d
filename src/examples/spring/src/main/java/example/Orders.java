package example;

import java.util.List;
import org.springframework.data.jpa.repository.EntityGraph;
import org.springframework.data.jpa.repository.JpaRepository;

public interface Orders extends JpaRepository<Order, Long> {
  List<Order> findByCustomerId(long customer);

  /** Without the graph, each order's customer is a query of its own. */
  @EntityGraph(attributePaths = "customer")
  List<Order> findByIdBetween(long first, long last);
}
