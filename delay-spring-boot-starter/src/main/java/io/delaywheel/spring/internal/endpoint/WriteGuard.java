package io.delaywheel.spring.internal.endpoint;

import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.util.ClassUtils;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.cors.CorsUtils;

/**
 * Decides whether a request may write.
 *
 * <p>Actuator takes writes as JSON only, which a page on another origin cannot send without the host's CORS consent.
 * Such a page is refused even with that consent: here on a servlet stack, and by the {@link ReactiveWriteGuard} on WebFlux.
 */
public final class WriteGuard {

    static final String OTHER_ORIGIN = "A page on another origin may not write. If a proxy serves this page, have it"
            + " forward the host, and set server.forward-headers-strategy.";

    private static final boolean SERVLET = isPresent("jakarta.servlet.http.HttpServletRequest")
            && isPresent("org.springframework.web.context.request.RequestContextHolder");
    private static final boolean SECURITY = SERVLET && isPresent("org.springframework.security.web.csrf.CsrfToken");

    private final boolean writable;

    public WriteGuard(boolean writable) {
        this.writable = writable;
    }

    /** What a client needs to know before it writes. */
    JsonAnswer access() {
        boolean givesToken = writable && SECURITY && !Servlet.isFromAnotherOrigin();
        return JsonAnswer.of("writable", writable).with("csrf", givesToken ? Security.csrf() : null);
    }

    /** @throws RefusedRequestException if the current request may not write */
    void check() {
        if (!writable) {
            throw new RefusedRequestException(
                    403, "The endpoint is read-only. Set management.endpoint.delay.access=unrestricted.");
        }
        if (SERVLET && Servlet.isFromAnotherOrigin()) {
            throw new RefusedRequestException(403, OTHER_ORIGIN);
        }
    }

    private static boolean isPresent(String name) {
        return ClassUtils.isPresent(name, WriteGuard.class.getClassLoader());
    }

    /** Loaded only where its libraries are. */
    private static final class Servlet {

        static @Nullable HttpServletRequest request() {
            return RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes attributes
                    ? attributes.getRequest()
                    : null;
        }

        /** Browsers send Sec-Fetch-Site to secure origins only, and Origin to all. */
        static boolean isFromAnotherOrigin() {
            HttpServletRequest request = request();
            if (request == null) {
                return false;
            }
            String site = request.getHeader("Sec-Fetch-Site");
            return site == null ? CorsUtils.isCorsRequest(request) : !site.equals("same-origin");
        }
    }

    /** Loaded only where its libraries are. */
    private static final class Security {

        static @Nullable JsonAnswer csrf() {
            HttpServletRequest request = Servlet.request();
            return request != null && request.getAttribute(CsrfToken.class.getName()) instanceof CsrfToken token
                    ? JsonAnswer.of("header", token.getHeaderName()).with("token", token.getToken())
                    : null;
        }
    }
}
