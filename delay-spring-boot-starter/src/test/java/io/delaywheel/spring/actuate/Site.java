package io.delaywheel.spring.actuate;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.StoredMessage;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.DelayedMessageBuilder;
import io.delaywheel.spring.TestApp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** A running web application with the endpoint, and an HTTP client for it. */
final class Site implements AutoCloseable {
    static final String HOSTILE = "<img src=x onerror=\"document.title='owned'\"></td>\nERROR forged";

    private static final ObjectMapper JSON = new ObjectMapper();

    final ConfigurableApplicationContext context;
    final ScriptedPublisher publisher;
    final DelayTemplate template;

    /** The address of actuator, with no slash at its end. */
    final String actuator;

    private final HttpClient client =
            HttpClient.newBuilder().cookieHandler(new CookieManager()).build();

    record Answer(int status, String body) {
        JsonNode json() {
            try {
                return JSON.readTree(body);
            } catch (IOException e) {
                throw new UncheckedIOException(body, e);
            }
        }

        String text(String pointer) {
            return json().at(pointer).asText();
        }
    }

    /** @param address actuator's address, with placeholders for the ports */
    Site(TestApp app, String address) {
        context = app.start();
        publisher = context.getBean(ScriptedPublisher.class);
        template = context.getBean(DelayTemplate.class);
        actuator = context.getEnvironment().resolveRequiredPlaceholders(address);
    }

    /** A web application that exposes the endpoint, with Spring Security's defaults. */
    static TestApp secured(Class<?>... beans) {
        return TestApp.of(Stream.concat(Stream.of(ScriptedPublisher.class), Stream.of(beans))
                        .toArray(Class<?>[]::new))
                .set("spring.main.web-application-type", "servlet")
                .set("server.address", "127.0.0.1")
                .set("server.port", 0)
                .set("server.shutdown", "immediate")
                .set("management.endpoints.web.exposure.include", "delay,health");
    }

    static TestApp unsecured(Class<?>... beans) {
        return secured(beans)
                .set(
                        "spring.autoconfigure.exclude",
                        "org.springframework.boot.autoconfigure.security.servlet.SecurityAutoConfiguration,"
                                + "org.springframework.boot.actuate.autoconfigure.security.servlet.ManagementWebSecurityAutoConfiguration");
    }

    /** Writable by anyone, under a context path, in a host that lets every origin in. */
    static Site open() {
        return new Site(
                unsecured()
                        .set("server.servlet.context-path", "/shop")
                        .set("logging.level.io.delaywheel.spring.actuate", "info")
                        .set("delay.history.retention", "7d")
                        .set("management.endpoint.delay.access", "unrestricted")
                        .set("management.endpoints.web.cors.allowed-origins", "*")
                        .set("management.endpoints.web.cors.allowed-methods", "*")
                        .set("management.endpoints.web.cors.allowed-headers", "*"),
                "http://127.0.0.1:${local.server.port}/shop/actuator");
    }

    /** Writable by the user "operator", who may see values, on a management port of its own. */
    static Site guarded() {
        return new Site(
                secured()
                        .set("management.server.address", "127.0.0.1")
                        .set("management.server.port", 0)
                        .set("management.endpoints.web.base-path", "/manage")
                        .set("management.endpoint.delay.access", "unrestricted")
                        .set("management.endpoint.delay.show-values", "when-authorized")
                        .set("spring.security.user.name", "operator")
                        .set("spring.security.user.password", "test"),
                "http://127.0.0.1:${local.management.port}/manage");
    }

    static ConditionFactory soon() {
        return await().pollInSameThread().pollInterval(Duration.ofMillis(50)).atMost(Duration.ofSeconds(60));
    }

    DelayedMessageBuilder message(String to) {
        return template.message("secret payload").to(to);
    }

    DelayId pending(String to, String name) {
        return message(to).name(name).delay(Duration.ofHours(5)).send().id();
    }

    /** Sends a message as if it had been waiting for a time. A past due time alone would not make it late. */
    DelayId overdue(DelayedMessageBuilder message, int seconds) {
        return context.getBean(TransactionTemplate.class).execute(status -> {
            DelayId id = message.at(Instant.now().minusSeconds(seconds)).send().id();
            context.getBean(JdbcTemplate.class)
                    .update("UPDATE delay_message SET scheduled = due WHERE id = ?", UUID.fromString(id.toString()));
            return id;
        });
    }

    /** Sends a message that is parked. Its destination then takes messages again. */
    DelayId park(DelayedMessageBuilder message, String reason) {
        Destination to = message.delay(Duration.ZERO).build().to();
        publisher.answers.put(to, PublishResult.rejected(reason));
        DelayId id = message.send().id();
        soon().until(() -> template.find(id).orElseThrow().state() == StoredMessage.State.PARKED);
        publisher.answers.remove(to);
        return id;
    }

    Answer get(String path, String... headers) {
        return send(request(path, headers));
    }

    Answer post(String action, Map<String, ?> body, String... headers) {
        return send(request("/delay/" + action, headers)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(JSON.valueToTree(body).toString())));
    }

    HttpRequest.Builder request(String path, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(actuator + path));
        return headers.length == 0 ? request : request.headers(headers);
    }

    Answer send(HttpRequest.Builder request) {
        HttpResponse<String> response = client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        return new Answer(response.statusCode(), response.body());
    }

    @Override
    public void close() {
        context.close();
    }
}
