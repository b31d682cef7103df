package io.delaywheel.spring.actuate;

import io.delaywheel.DelayId;
import io.delaywheel.Receipt;
import io.delaywheel.spring.DelayedMessageBuilder;
import io.delaywheel.spring.TestApp;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpMethod;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;

/** A browser on an application with history, a default namespace of its own, and users who may write or only read. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WithDashboard {

    private final boolean managementPort;
    Site site;
    Browser browser;
    FaultyDatabase database;

    static class Users {

        @Bean
        UserDetailsService users() {
            return new InMemoryUserDetailsManager(
                    User.withUsername("ann")
                            .password("{noop}test")
                            .roles("OPERATOR")
                            .build(),
                    User.withUsername("viewer")
                            .password("{noop}test")
                            .roles("SUPPORT")
                            .build());
        }

        @Bean
        SecurityFilterChain rules(HttpSecurity http) throws Exception {
            return http.authorizeHttpRequests(requests -> requests.requestMatchers(
                                    HttpMethod.GET, "/actuator/health/**", "/actuator/prometheus")
                            .permitAll()
                            .requestMatchers(HttpMethod.POST, "/actuator/**")
                            .hasRole("OPERATOR")
                            .anyRequest()
                            .authenticated())
                    .formLogin(Customizer.withDefaults())
                    .build();
        }
    }

    WithDashboard(boolean managementPort) {
        this.managementPort = managementPort;
    }

    @BeforeAll
    void start() {
        TestApp app = Site.secured(Users.class, FaultyDatabase.class)
                .set("spring.datasource.url", "jdbc:h2:mem:" + UUID.randomUUID() + ";LOCK_TIMEOUT=60000")
                .set("management.endpoints.web.exposure.include", "delay,health,prometheus")
                .set("management.endpoint.health.show-details", "always")
                .set("management.endpoint.delay.access", "unrestricted")
                .set("management.metrics.delay.refresh", "500ms")
                .set("delay.pulsar.namespace", "shop/live")
                .set("delay.history.retention", "7d");
        if (managementPort) {
            app.set("management.server.address", "127.0.0.1").set("management.server.port", 0);
        }
        site = new Site(
                app, "http://127.0.0.1:${local." + (managementPort ? "management" : "server") + ".port}/actuator");
        database = site.context.getBean(FaultyDatabase.class);
        browser = new Browser();
        browser.signIn(site, "ann");
    }

    @AfterAll
    void stop() {
        browser.close();
        site.close();
    }

    /** Loads the page anew, with a query in its address. */
    void open(String query) {
        browser.driver.get(site.actuator + "/delay/dashboard?" + query);
        browser.awaitCount("#results[aria-busy=false]", 1);
    }

    void press(String label) {
        browser.click("[aria-label='" + label + "']");
    }

    void confirm(String verb) {
        browser.awaitText("#confirm-yes", verb);
        browser.click("#confirm-yes:not([aria-disabled])");
    }

    /** The row of the destinations' table, which is filtered to show it. */
    String row(String to) {
        browser.type("#filter", to);
        return "#destinations [data-key='" + site.template.destination(to) + "']";
    }

    List<DelayId> sendAll(int count, IntFunction<DelayedMessageBuilder> message) {
        return site
                .template
                .sendAll(IntStream.range(0, count)
                        .mapToObj(message)
                        .map(DelayedMessageBuilder::build)
                        .toList())
                .stream()
                .map(Receipt::id)
                .toList();
    }
}
