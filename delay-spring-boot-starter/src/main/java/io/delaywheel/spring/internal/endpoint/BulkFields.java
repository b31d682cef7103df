package io.delaywheel.spring.internal.endpoint;

import io.delaywheel.internal.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;

/** Refuses bulk work with a field that is unknown or null. Actuator would drop it, and the search would be wider than meant. */
public final class BulkFields implements OperationInvokerAdvisor {
    private static final List<String> FIELDS =
            List.of("wheel", "id", "name", "tag", "to", "from", "before", "by", "target", "job");

    /** The last part of the path, and Spring Security's token where it is sent as a parameter. */
    private static final Set<String> NO_FIELDS = Set.of("action", "_csrf");

    @Override
    public OperationInvoker apply(
            EndpointId endpoint, OperationType type, OperationParameters parameters, OperationInvoker invoker) {
        if (type != OperationType.WRITE || !endpoint.equals(EndpointId.of(WheelEndpoint.ID))) {
            return invoker;
        }
        return context -> fault(context.getArguments())
                .<Object>map(fault -> WheelEndpoint.json(400, JsonAnswer.of("error", fault)))
                .orElseGet(() -> invoker.invoke(context));
    }

    private static Optional<String> fault(Map<String, Object> arguments) {
        if (!String.valueOf(arguments.get("action")).startsWith(WheelEndpoint.BULK)) {
            return Optional.empty();
        }
        return arguments.entrySet().stream()
                .filter(field -> !NO_FIELDS.contains(field.getKey()))
                .filter(field -> !FIELDS.contains(field.getKey()) || field.getValue() == null)
                .findFirst()
                .map(field -> FIELDS.contains(field.getKey())
                        ? "The field " + field.getKey() + " is null. Give it a value, or leave it out."
                        : "Bulk work has no field " + Text.quote(field.getKey()) + ". It takes "
                                + String.join(", ", FIELDS) + ".");
    }
}
