package example.datasources;

import io.delaywheel.spring.DelayDataSource;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.support.JdbcTransactionManager;

@SpringBootApplication
class Application {

    @Bean
    DataSource reports() {
        return DataSourceBuilder.create().url("jdbc:h2:mem:reports").build();
    }

    @Bean
    @DelayDataSource
    @Profile("!unmarked")
    DataSource orders() {
        return DataSourceBuilder.create().url("jdbc:h2:mem:orders").build();
    }

    @Bean
    @Profile("!unmarked")
    JdbcTransactionManager transactionManager(@DelayDataSource DataSource orders) {
        return new JdbcTransactionManager(orders);
    }

    @Bean
    @Profile("unmarked")
    DataSource unmarkedOrders() {
        return DataSourceBuilder.create().url("jdbc:h2:mem:unmarked").build();
    }
}
