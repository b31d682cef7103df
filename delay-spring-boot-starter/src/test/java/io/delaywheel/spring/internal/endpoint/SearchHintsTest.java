package io.delaywheel.spring.internal.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.EngineSettings;
import io.delaywheel.MessageQuery;
import io.delaywheel.engine.Engine;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

class SearchHintsTest {

    @Test
    void aSearchThatFindsNothingIsAnsweredWhileHistoryLacksItsTables() {
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID());
            new ResourceDatabasePopulator(new ClassPathResource("io/delaywheel/migrations/h2/V1__wheel.sql"))
                    .execute(pool);
            EngineSettings settings = EngineSettings.builder()
                    .migrate(false)
                    .historyRetention(Duration.ofDays(7))
                    .build();
            try (Engine engine = Engine.builder(pool).settings(settings).open()) {
                SearchHints hints = new SearchHints(engine.inspection(), engine.operations());

                assertThat(hints.of(MessageQuery.ALL.withName("typo"))).isEmpty();
            }
        }
    }
}
