package io.github.planfacts.server;

import javax.sql.DataSource;

enum EmptyDataset implements Dataset {
  INSTANCE;

  @Override
  public void seed(DataSource database) {}
}
