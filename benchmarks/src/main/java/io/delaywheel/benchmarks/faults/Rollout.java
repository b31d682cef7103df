package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.rig.Version;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Chooses the version of each new process. With two versions, a node changes to the other at each start, as in a rolling
 * deploy or a rollback, unless it is the last node on its own. So both are in the cluster throughout.
 */
final class Rollout {

    private final List<Version> versions;
    private final Map<String, Version> byNode = new HashMap<>();
    private final Map<String, Version> byInstance = new HashMap<>();

    /** @param versions dealt to the nodes in turn */
    Rollout(List<Version> versions) {
        this.versions = versions;
    }

    boolean isMixed() {
        return versions.size() > 1;
    }

    synchronized Version next(String node, String instance) {
        Version version = byNode.get(node);
        if (version == null) {
            version = versions.get(byNode.size() % versions.size());
        } else if (isMixed() && Collections.frequency(byNode.values(), version) > 1) {
            version = version.other();
        }
        byNode.put(node, version);
        byInstance.put(instance, version);
        return version;
    }

    /** The version of each process so far, by its name. */
    synchronized Map<String, Version> instances() {
        return Map.copyOf(byInstance);
    }
}
