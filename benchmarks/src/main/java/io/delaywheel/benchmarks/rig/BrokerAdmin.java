package io.delaywheel.benchmarks.rig;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.delaywheel.Destination;
import io.delaywheel.test.broker.LocalBroker;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** The few calls to a local broker's admin API that the runs need. */
public final class BrokerAdmin {

    private static final ObjectMapper JSON = new ObjectMapper();

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NORMAL)
            .build();
    private final String adminUrl;

    public BrokerAdmin(LocalBroker broker) {
        this(broker.adminUrl());
    }

    public BrokerAdmin(String adminUrl) {
        this.adminUrl = adminUrl;
    }

    /** The admin address of the broker that owns a topic or partition. */
    public String ownerOf(String topic) throws IOException {
        return JSON.readTree(request("GET", "/lookup/v2/topic/" + path(topic), ""))
                .required("httpUrl")
                .asText();
    }

    /** Hands the bundle that holds a topic or partition to the broker of an admin address. */
    public void moveBundle(String topic, String toAdminUrl) throws IOException {
        String bundle = request("GET", "/lookup/v2/topic/" + path(topic) + "/bundle", "");
        String namespace = topic.substring(0, topic.lastIndexOf('/'));
        call(
                "PUT",
                "namespaces/" + namespace + "/" + bundle + "/unload?destinationBroker="
                        + URI.create(toAdminUrl).getAuthority(),
                "");
    }

    /** Has a topic compacted in the background. */
    public void startCompaction(String topic) throws IOException {
        call("PUT", path(topic) + "/compaction", "");
    }

    public void createNamespace(String namespace) throws IOException {
        call("PUT", "namespaces/" + namespace, """
                {"replication_clusters": ["standalone"]}""");
    }

    /** Limits each topic of a namespace to this many messages a second. */
    public void limitPublishRate(String namespace, int perSecond) throws IOException {
        call("POST", "namespaces/" + namespace + "/publishRate", """
                {"publishThrottlingRateInMsg": %d, "publishThrottlingRateInByte": -1}""".formatted(perSecond));
    }

    public void removePublishRate(String namespace) throws IOException {
        call("DELETE", "namespaces/" + namespace + "/publishRate", "");
    }

    /** Creates a namespace, such as {@code public/once}, whose topics drop repeated sequence ids. */
    public void createDeduplicatedNamespace(String namespace) throws IOException {
        call("PUT", "namespaces/" + namespace, """
                {"replication_clusters": ["standalone"], "deduplicationEnabled": true}""");
    }

    /** Creates a namespace whose topics keep every message. */
    public void createRetainingNamespace(String namespace) throws IOException {
        createRetainingNamespace(namespace, false);
    }

    /** The same, with or without deduplication. */
    public void createRetainingNamespace(String namespace, boolean deduplicated) throws IOException {
        call("PUT", "namespaces/" + namespace, """
                {"replication_clusters": ["standalone"], "deduplicationEnabled": %b,
                 "retention_policies": {"retentionTimeInMinutes": -1, "retentionSizeInMB": -1}}""".formatted(deduplicated));
    }

    /** Compacts a topic, and returns when that has succeeded. */
    public void compact(String topic) throws IOException, InterruptedException {
        String status;
        startCompaction(topic);
        do {
            Thread.sleep(200);
            status = call("GET", path(topic) + "/compaction", "");
        } while (status.contains("\"RUNNING\""));
        if (!status.contains("\"SUCCESS\"")) {
            throw new IOException("The compaction of " + topic + " ended with " + status);
        }
    }

    /** Creates a namespace whose topics run {@code delay-broker-filter}. */
    public void createFilteredNamespace(String namespace) throws IOException {
        call("PUT", "namespaces/" + namespace, """
                {"replication_clusters": ["standalone"], "entryFilters": {"entryFilterNames": "delaywheel"}}""");
    }

    public JsonNode stats(String topic) throws IOException {
        return JSON.readTree(call("GET", path(topic) + "/stats?subscriptionBacklogSize=false", ""));
    }

    /** How many entries a topic has stored since it was loaded. A batch is one entry. */
    public long entries(String topic) throws IOException {
        return JSON.readTree(call("GET", path(topic) + "/internalStats", ""))
                .required("entriesAddedCounter")
                .asLong();
    }

    public JsonNode subscription(String topic, String name) throws IOException {
        return stats(topic).required("subscriptions").required(name);
    }

    public void createPartitioned(String topic, int partitions) throws IOException {
        call("PUT", path(topic) + "/partitions", Integer.toString(partitions));
    }

    public void unload(String topic) throws IOException {
        call("PUT", path(topic) + "/unload", "");
    }

    /** Creates a topic that refuses every producer. */
    public void createTerminated(String topic) throws IOException {
        call("PUT", path(topic), "");
        call("POST", path(topic) + "/terminate", "");
    }

    private static String path(String topic) {
        return Destination.of(topic).topic().replace("://", "/");
    }

    private String call(String method, String path, String body) throws IOException {
        return request(method, "/admin/v2/" + path, body);
    }

    private String request(String method, String path, String body) throws IOException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(adminUrl + path))
                .header("Content-Type", "application/json")
                .timeout(Duration.ofSeconds(90))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        try {
            HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() >= 300) {
                throw new IOException(method + " " + path + " gave " + response.statusCode() + ": " + response.body());
            }
            return response.body();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("Interrupted in " + method + " " + path, e);
        }
    }
}
