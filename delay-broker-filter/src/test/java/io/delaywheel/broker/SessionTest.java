package io.delaywheel.broker;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SessionTest {

    /** The release's intake fails on any other state, and stores nothing for as long as the filter tells it that. */
    @Test
    void aNoticeHasOnlyTheStatesThatTheReleaseReads() {
        assertThat(Session.State.values())
                .extracting(Session.State::name)
                .containsExactlyInAnyOrder("ACTIVE", "REFUSED", "RELEASING", "RELEASED");
    }
}
