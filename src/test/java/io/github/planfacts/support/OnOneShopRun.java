package io.github.planfacts.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** For tests that all look at what one run of the shop's suites has left. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class OnOneShopRun {
  protected ShopRuns shop;
  protected ShopRuns.Run run;

  protected abstract ShopRuns.Run runTheSuites() throws Exception;

  @BeforeAll
  protected void createTheShop(@TempDir Path folder) throws Exception {
    shop = new ShopRuns(folder);
    run = runTheSuites();
  }

  @AfterAll
  protected void dropTheShop() {
    shop.close();
  }

  @Test
  protected void theSuitesPass() {
    assertThat(run.exit()).as(run.output()).isZero();
  }
}
