package dev.seawall.testkit;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** The throw-away authority that signed one TLS server's certificate. Its files go when that server is closed. */
public final class CertificateAuthority {
    static final String SERVER_CERTIFICATE = "server.crt";
    static final String SERVER_KEY = "server.key";

    private static final String KEYS = "keys.p12";
    private static final String PASSWORD = "changeit";

    private final Path directory;
    private final SSLContext sslContext;

    private CertificateAuthority(Path directory) throws IOException, GeneralSecurityException {
        this.directory = directory;
        char[] password = PASSWORD.toCharArray();
        KeyStore keys = KeyStore.getInstance(directory.resolve(KEYS).toFile(), password);
        writePem(
                directory.resolve(SERVER_KEY),
                "PRIVATE KEY",
                keys.getKey("server", password).getEncoded());
        writePem(
                directory.resolve(SERVER_CERTIFICATE),
                "CERTIFICATE",
                keys.getCertificate("server").getEncoded());
        writePem(pemFile(), "CERTIFICATE", keys.getCertificate("ca").getEncoded());

        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        trusted.setCertificateEntry("ca", keys.getCertificate("ca"));
        try (OutputStream out = Files.newOutputStream(trustStore())) {
            trusted.store(out, password);
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        sslContext = SSLContext.getInstance("TLS");
        sslContext.init(null, trust.getTrustManagers(), null);
    }

    /** Creates an authority, and with it a certificate and key for {@code localhost}. */
    static CertificateAuthority create(Path directory) {
        generateKey(directory, "-alias", "ca", "-dname", "CN=Seawall test CA", "-ext", "bc:critical");
        generateKey(
                directory, "-alias", "server", "-dname", "CN=localhost", "-ext", "san=dns:localhost", "-signer", "ca");
        try {
            return new CertificateAuthority(directory);
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("Cannot create a test certificate", e);
        }
    }

    /** Returns the authority's certificate as a PEM file. */
    public Path pemFile() {
        return directory.resolve("ca.crt");
    }

    /** Returns a PKCS #12 trust store that holds only the authority's certificate. */
    public Path trustStore() {
        return directory.resolve("trust.p12");
    }

    /** Returns the password of {@link #trustStore}. */
    public String trustStorePassword() {
        return PASSWORD;
    }

    /** Returns a client context that trusts only this authority. */
    public SSLContext sslContext() {
        return sslContext;
    }

    // The JDK has no API that issues certificates, but every JDK has keytool.
    private static void generateKey(Path directory, String... options) {
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        List<String> command = new ArrayList<>(List.of(keytool, "-genkeypair", "-keyalg", "EC"));
        command.addAll(List.of("-keystore", KEYS, "-storetype", "PKCS12", "-storepass", PASSWORD));
        command.addAll(List.of(options));
        Programs.run(directory, command);
    }

    private static void writePem(Path file, String label, byte[] der) throws IOException {
        String body = Base64.getMimeEncoder(64, "\n".getBytes(US_ASCII)).encodeToString(der);
        Files.write(file, List.of("-----BEGIN " + label + "-----", body, "-----END " + label + "-----"));
    }
}
