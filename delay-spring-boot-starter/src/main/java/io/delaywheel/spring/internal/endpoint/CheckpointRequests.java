package io.delaywheel.spring.internal.endpoint;

import io.delaywheel.Checkpoints;
import io.delaywheel.internal.Checks;
import io.delaywheel.internal.Text;
import org.jspecify.annotations.Nullable;

/** The endpoint's list of checkpoints, and its actions on one. */
public final class CheckpointRequests {

    private final Checkpoints checkpoints;

    public CheckpointRequests(Checkpoints checkpoints) {
        this.checkpoints = checkpoints;
    }

    JsonAnswer list() {
        return JsonAnswer.of(
                "checkpoints",
                checkpoints.list().stream()
                        .map(one -> JsonAnswer.of("name", one.name())
                                .with("topic", one.topic())
                                .with("owner", one.owner()))
                        .toList());
    }

    JsonAnswer perform(String action, @Nullable String given) {
        String name = Checks.label("name", given);
        boolean found =
                switch (action) {
                    case "reset-checkpoint" -> checkpoints.reset(name);
                    case "delete-checkpoint" -> checkpoints.delete(name);
                    default ->
                        throw new RefusedRequestException(
                                404,
                                "There is no action " + Text.quote(action)
                                        + ". Use reset-checkpoint or delete-checkpoint.");
                };
        if (!found) {
            throw new RefusedRequestException(404, "There is no checkpoint " + Text.quote(name) + ".");
        }
        return JsonAnswer.of("checkpoint", name);
    }
}
