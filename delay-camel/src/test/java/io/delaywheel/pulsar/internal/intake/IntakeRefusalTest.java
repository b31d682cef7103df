package io.delaywheel.pulsar.internal.intake;

import static io.delaywheel.pulsar.internal.intake.Rig.eventually;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.intake.IntakeState;
import io.delaywheel.test.broker.LocalBroker;
import java.util.List;
import java.util.Set;
import org.apache.pulsar.client.admin.LongRunningProcessStatus;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.ProducerAccessMode;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.policies.data.BacklogQuota;
import org.apache.pulsar.common.policies.data.ClusterData;
import org.apache.pulsar.common.policies.data.InactiveTopicDeleteMode;
import org.apache.pulsar.common.policies.data.InactiveTopicPolicies;
import org.apache.pulsar.common.policies.data.TenantInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Topics on which hiding a message would be unsafe. */
@Tag("ci")
class IntakeRefusalTest {

    private final Rig rig = new Rig(Rig.filteredBroker());

    @AfterEach
    void close() throws Exception {
        rig.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "message TTL",
                "subscription expiry",
                "backlog quota",
                "compacted",
                "exclusive producer",
                "deleted when idle",
                "replicated"
            })
    void anUnsafeTopicIsRefusedWithItsCause(String cause) throws Exception {
        var namespaces = rig.admin.namespaces();
        switch (cause) {
            case "message TTL" -> namespaces.setNamespaceMessageTTL(rig.namespace, 86_400);
            case "subscription expiry" -> namespaces.setSubscriptionExpirationTime(rig.namespace, 60);
            case "backlog quota" ->
                namespaces.setBacklogQuota(
                        rig.namespace,
                        BacklogQuota.builder()
                                .limitSize(1 << 30)
                                .retentionPolicy(BacklogQuota.RetentionPolicy.consumer_backlog_eviction)
                                .build());
            case "compacted" -> namespaces.setCompactionThreshold(rig.namespace, 1 << 30);
            case "exclusive producer" ->
                rig.client
                        .newProducer(Schema.STRING)
                        .topic(rig.topic)
                        .accessMode(ProducerAccessMode.Exclusive)
                        .create()
                        .close();
            case "deleted when idle" ->
                namespaces.setInactiveTopicPolicies(
                        rig.namespace,
                        new InactiveTopicPolicies(
                                InactiveTopicDeleteMode.delete_when_subscriptions_caught_up, 3_600, true));
            default -> replicate();
        }
        Consumer<String> watcher = rig.watch("app");
        Intake intake = rig.start();
        rig.sendForLater("later");

        assertThat(rig.shown(watcher)).containsExactly("later");
        assertThat(Rig.awaitState(intake, IntakeState.REFUSED).reason()).contains(cause);
        rig.awaitIntake();
        assertThat(rig.stored).hasValue(0);
    }

    private void replicate() throws Exception {
        LocalBroker west = LocalBroker.shared();
        rig.admin
                .clusters()
                .createCluster(
                        "west",
                        ClusterData.builder()
                                .serviceUrl(west.adminUrl())
                                .brokerServiceUrl(west.serviceUrl())
                                .build());
        Set<String> both = Set.of("standalone", "west");
        rig.admin
                .tenants()
                .updateTenant(
                        "public", TenantInfo.builder().allowedClusters(both).build());
        rig.admin.namespaces().setNamespaceReplicationClusters(rig.namespace, both);
    }

    @Test
    void aPolicyThatComesAndGoesIsFollowed() throws Exception {
        rig.watch("lagging").close();
        Intake intake = rig.start();
        MessageId before = rig.sendForLater("before");
        Rig.awaitState(intake, IntakeState.ACTIVE);
        rig.admin.namespaces().setNamespaceMessageTTL(rig.namespace, 86_400);
        Rig.awaitState(intake, IntakeState.REFUSED);
        rig.sendForLater("during");
        rig.awaitIntake();
        rig.admin.namespaces().removeNamespaceMessageTTL(rig.namespace);
        Rig.awaitState(intake, IntakeState.ACTIVE);
        MessageId after = rig.sendForLater("after");
        rig.awaitIntake();

        assertThat(rig.shown(rig.watch("lagging"))).containsExactly("during");
        assertThat(List.of(before, after)).allMatch(rig::isStored);
    }

    @Test
    void aCompactionByHandEndsThoughTheLastEntryIsHiddenAndIntakeIsThenRefused() throws Exception {
        rig.watch("app").close();
        Intake intake = rig.start();
        MessageId hidden = rig.producer()
                .newMessage()
                .key("k")
                .value("later")
                .deliverAfter(1, HOURS)
                .send();
        eventually().until(() -> rig.isStored(hidden));

        rig.admin.topics().triggerCompaction(rig.topic);

        eventually()
                .until(() -> rig.admin.topics().compactionStatus(rig.topic).status
                        == LongRunningProcessStatus.Status.SUCCESS);
        assertThat(Rig.awaitState(intake, IntakeState.REFUSED).reason()).contains("inbox");
        assertThat(rig.shown(rig.watch("app"))).isEmpty();
    }
}
