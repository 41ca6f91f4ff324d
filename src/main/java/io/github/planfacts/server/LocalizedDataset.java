package io.github.planfacts.server;

import io.github.planfacts.base.config.SettingValues;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;

/** A dataset that names the locale of its databases. */
record LocalizedDataset(Dataset content, String locale) implements Dataset {
  LocalizedDataset {
    SettingValues.locale(locale);
    content = content instanceof LocalizedDataset other ? other.content() : content;
  }

  @Override
  public void seed(DataSource database) throws SQLException {
    content.seed(database);
  }

  @Override
  public List<Path> files() {
    return content.files();
  }
}
