package io.github.planfacts.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a shop of its own, whose suites it runs as a build would. */
public abstract class OnShopRuns {
  protected ShopRuns shop;

  @BeforeEach
  protected void createTheShop(@TempDir Path folder) throws Exception {
    shop = new ShopRuns(folder);
  }

  @AfterEach
  protected void dropTheShop() {
    shop.close();
  }

  protected static ShopRuns.Run green(ShopRuns.Run run) {
    assertThat(run.exit()).as(run.output()).isZero();
    return run;
  }

  protected static ShopRuns.Run red(ShopRuns.Run run) {
    assertThat(run.exit()).as(run.output()).isNotZero();
    return run;
  }
}
