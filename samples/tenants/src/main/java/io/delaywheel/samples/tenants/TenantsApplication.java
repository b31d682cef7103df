package io.delaywheel.samples.tenants;

import java.util.HashMap;
import java.util.Map;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class TenantsApplication {

    public static void main(String[] args) {
        SpringApplication.run(TenantsApplication.class, args);
    }

    /** Delaywheel finds the targets by itself. */
    @Bean
    TenantDataSource dataSource(@Value("${tenants.names}") String[] names, @Value("${tenants.url}") String url) {
        Map<Object, Object> targets = new HashMap<>();
        for (String name : names) {
            targets.put(
                    name,
                    DataSourceBuilder.create().url(url.replace("TENANT", name)).build());
        }
        TenantDataSource router = new TenantDataSource();
        router.setTargetDataSources(targets);
        return router;
    }
}
