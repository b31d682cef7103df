package io.delaywheel.spring.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.security.web.server.csrf.CsrfToken;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.cors.reactive.CorsUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Mono;

/**
 * What {@link WriteGuard} does with a servlet request. On WebFlux an operation cannot see its request, so this filter
 * refuses a write from another origin, and hands out the CSRF token in a header of the view {@code access}.
 */
public final class ReactiveWriteGuard implements WebFilter {

    private static final String CSRF_HEADER = "X-Delay-Csrf";
    private static final boolean SECURITY = ClassUtils.isPresent(
            "org.springframework.security.web.server.csrf.CsrfToken", ReactiveWriteGuard.class.getClassLoader());

    private final SingletonSupplier<Optional<PathPattern>> operations;

    /** @param path gives the path of the endpoint, or null if it is not on the web. It is asked at the first request. */
    public ReactiveWriteGuard(Supplier<@Nullable String> path) {
        this.operations = SingletonSupplier.of(() -> Optional.ofNullable(path.get())
                .map(base -> PathPatternParser.defaultInstance.parse(base + "/{operation}")));
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        ServerHttpRequest request = exchange.getRequest();
        String operation = operations
                .obtain()
                .map(pattern -> pattern.matchAndExtract(request.getPath().pathWithinApplication()))
                .map(match -> match.getUriVariables().get("operation"))
                .orElse(null);
        if (operation == null) {
            return chain.filter(exchange);
        }
        String site = request.getHeaders().getFirst("Sec-Fetch-Site");
        if (site == null ? CorsUtils.isCorsRequest(request) : !site.equals("same-origin")) {
            return request.getMethod().equals(HttpMethod.POST)
                    ? refuse(exchange.getResponse())
                    : chain.filter(exchange);
        }
        return SECURITY && operation.equals("access")
                ? Security.addToken(exchange).then(Mono.defer(() -> chain.filter(exchange)))
                : chain.filter(exchange);
    }

    private static Mono<Void> refuse(ServerHttpResponse response) {
        response.setStatusCode(HttpStatus.FORBIDDEN);
        response.getHeaders().setContentType(MediaType.APPLICATION_JSON);
        return response.writeWith(Mono.just(
                response.bufferFactory().wrap(("{\"error\":\"" + WriteGuard.OTHER_ORIGIN + "\"}").getBytes(UTF_8))));
    }

    /** Loaded only where its libraries are. */
    private static final class Security {

        static Mono<?> addToken(ServerWebExchange exchange) {
            return exchange.<Mono<CsrfToken>>getAttributeOrDefault(CsrfToken.class.getName(), Mono.empty())
                    .doOnNext(token -> exchange.getResponse()
                            .getHeaders()
                            .set(CSRF_HEADER, token.getHeaderName() + " " + token.getToken()));
        }
    }
}
