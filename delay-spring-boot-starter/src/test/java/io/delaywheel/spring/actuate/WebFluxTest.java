package io.delaywheel.spring.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.Ending;
import io.delaywheel.spring.TestApp;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The endpoint and its page in a reactive application, under Spring Security's defaults. */
@Tag("ci")
class WebFluxTest {

    @ParameterizedTest(name = "on a management port: {0}")
    @ValueSource(booleans = {false, true})
    void thePageReadsAndWritesAndNamesItsUser(boolean managementPort) {
        TestApp app = reactive(Site.secured())
                .set("spring.security.user.name", "ann")
                .set("spring.security.user.password", "test");
        if (managementPort) {
            app.set("management.server.address", "127.0.0.1").set("management.server.port", 0);
        }
        try (Site site = new Site(
                        app,
                        "http://127.0.0.1:${local." + (managementPort ? "management" : "server") + ".port}/actuator");
                Browser browser = new Browser()) {
            site.pending("orders", "timeout:1");
            browser.signIn(site, "ann");

            browser.click("[aria-label='Cancel: timeout:1']");
            browser.click("#confirm-yes");

            browser.awaitText("#toast", "Cancelled.");
            assertThat(site.template.history("timeout:1"))
                    .extracting(Ending::operator)
                    .containsExactly("ann");
        }
    }

    @Test
    void anotherOriginCannotWriteEvenWhereCorsLetsItRead() {
        TestApp app = reactive(Site.secured())
                .set(
                        "spring.autoconfigure.exclude",
                        "org.springframework.boot.autoconfigure.security.reactive.ReactiveSecurityAutoConfiguration,"
                                + "org.springframework.boot.actuate.autoconfigure.security.reactive.ReactiveManagementWebSecurityAutoConfiguration")
                .set("management.endpoints.web.cors.allowed-origins", "*")
                .set("management.endpoints.web.cors.allowed-methods", "*");
        try (Site site = new Site(app, "http://127.0.0.1:${local.server.port}/actuator")) {
            Map<String, String> body =
                    Map.of("id", site.pending("orders", "wanted").toString());

            assertThat(site.post("cancel", body, "Origin", "https://example.com")
                            .text("/error"))
                    .contains("another origin");
            assertThat(site.post("cancel", body, "Sec-Fetch-Site", "same-site").status())
                    .isEqualTo(403);
            assertThat(site.get("/delay/messages?size=0").status()).isEqualTo(400);
            assertThat(site.get("/health").text("/status")).isEqualTo("UP");
            assertThat(site.post("cancel", body).text("/outcome")).isEqualTo("CANCELLED");
        }
    }

    private static TestApp reactive(TestApp app) {
        return app.set("spring.main.web-application-type", "reactive")
                .set("management.endpoint.delay.access", "unrestricted")
                .set("delay.history.retention", "1d");
    }
}
