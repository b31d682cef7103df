package io.delaywheel.spring.actuate;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

@Tag("ci")
class DashboardTrustTest {

    @Nested
    class OnTheApplicationsPort extends DashboardTrustCases {
        OnTheApplicationsPort() {
            super(false);
        }
    }

    @Nested
    class OnAManagementPort extends DashboardTrustCases {
        OnAManagementPort() {
            super(true);
        }
    }
}
