package io.delaywheel.spring.actuate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.DelayId;
import io.delaywheel.spring.TestApp;
import io.delaywheel.spring.actuate.Site.Answer;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("ci")
class EndpointAccessTest {
    private static final String ADDRESS = "http://127.0.0.1:${local.server.port}/actuator";
    private static final String LOGIN = "Basic " + Base64.getEncoder().encodeToString("operator:test".getBytes(UTF_8));

    @ParameterizedTest
    @CsvSource({
        "management.endpoint.delay.show-values, never, 200, 405",
        "management.endpoint.delay.enabled, true, 200, 403",
        "management.endpoints.access.default, unrestricted, 200, 403",
        "management.endpoints.web.exposure.include, health, 404, 404"
    })
    void itIsReadOnlyUnlessWritingIsSwitchedOn(String setting, String value, int read, int write) {
        try (Site site = new Site(Site.unsecured().set(setting, value), ADDRESS)) {
            DelayId id = site.pending("orders", "kept");

            assertThat(site.get("/delay").status()).isEqualTo(read);
            assertThat(site.get("/delay/dashboard").status()).isEqualTo(read);
            assertThat(site.post("cancel", Map.of("id", id.toString())).status())
                    .isEqualTo(write);
            assertThat(site.template.find(id)).isPresent();
        }
    }

    @Test
    void actuatorsCeilingOnAccessHolds() {
        TestApp app = Site.unsecured()
                .set("spring.main.lazy-initialization", true)
                .set("management.endpoint.delay.access", "unrestricted")
                .set("management.endpoints.access.max-permitted", "read-only");
        try (Site site = new Site(app, ADDRESS)) {
            assertThat(site.get("/delay/access").text("/writable")).isEqualTo("false");
            assertThat(site.post("pause", Map.of("to", "orders")).status()).isEqualTo(405);
        }
    }

    @Test
    void aUserWithoutTheRoleSeesNoValues() {
        TestApp app = Site.secured()
                .set("management.endpoint.delay.show-values", "when-authorized")
                .set("management.endpoint.delay.roles", "AUDITOR")
                .set("spring.security.user.name", "operator")
                .set("spring.security.user.password", "test");
        try (Site site = new Site(app, ADDRESS)) {
            Answer message = site.get("/delay/message?id=" + site.pending("orders", "shown"), "Authorization", LOGIN);

            assertThat(message.body()).contains("shown").doesNotContain("secret");
        }
    }

    @Test
    void springSecurityGuardsThePageTheDataAndTheWrites() {
        try (Site site = Site.guarded()) {
            DelayId id = site.message("orders")
                    .property("card", "1234")
                    .delay(Duration.ofHours(1))
                    .send()
                    .id();
            DelayId binary = site.template
                    .send("orders", new byte[] {-1, 0}, Duration.ofHours(1))
                    .id();
            Map<String, String> body = Map.of("id", id.toString());
            for (String path : List.of("", "/dashboard", "/assets/main.js", "/messages", "/access")) {
                assertThat(site.get("/delay" + path, "Accept", "application/json")
                                .status())
                        .as(path)
                        .isEqualTo(401);
            }

            Answer message = site.get("/delay/message?id=" + id, "Authorization", LOGIN);
            assertThat(message.text("/payload/text")).isEqualTo("secret payload");
            assertThat(message.text("/properties/0/value")).isEqualTo("1234");
            assertThat(site.get("/delay/message?id=" + binary, "Authorization", LOGIN)
                            .text("/payload/base64"))
                    .isEqualTo("/wA=");

            assertThat(site.post("cancel", body, "Authorization", LOGIN, "Accept", "application/json")
                            .status())
                    .isIn(401, 403);
            assertThat(site.template.find(id)).isPresent();

            Answer stranger = site.get("/delay/access", "Authorization", LOGIN, "Sec-Fetch-Site", "cross-site");
            assertThat(stranger.body()).contains("writable").doesNotContain("csrf");

            Answer access = site.get("/delay/access", "Authorization", LOGIN);
            site.post("cancel", body, "Authorization", LOGIN, access.text("/csrf/header"), access.text("/csrf/token"));
            assertThat(site.template.find(id)).isEmpty();
        }
    }
}
