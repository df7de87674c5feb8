package dev.seawall.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TlsTest {
    @AutoClose
    private final RedisServer redis = RedisServer.startTls();

    private final CertificateAuthority authority = redis.certificateAuthority();

    @Test
    void aClientThatTrustsTheAuthorityReachesLocalhost() throws IOException {
        redis.call("SET", "k", "v");
        assertThat(redis.uri()).isEqualTo("rediss://localhost:" + redis.port());
        assertThat(get(authority.sslContext(), "localhost")).isEqualTo("v");
    }

    @Test
    void verificationFailsForAnotherNameOrAuthority() {
        assertThatThrownBy(() -> get(authority.sslContext(), "127.0.0.1")).isInstanceOf(SSLHandshakeException.class);
        assertThatThrownBy(() -> get(SSLContext.getDefault(), "localhost")).isInstanceOf(SSLHandshakeException.class);
    }

    @Test
    void thePemFileAndTheTrustStoreHoldTheSameCertificate() throws Exception {
        KeyStore store = KeyStore.getInstance(
                authority.trustStore().toFile(), authority.trustStorePassword().toCharArray());
        try (InputStream pem = Files.newInputStream(authority.pemFile())) {
            assertThat(CertificateFactory.getInstance("X.509").generateCertificate(pem))
                    .isEqualTo(store.getCertificate("ca"));
        }
    }

    private Object get(SSLContext context, String host) throws IOException {
        SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(host, redis.port());
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        try (Client client = new Client(socket)) {
            return client.call("GET", "k");
        }
    }
}
