<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.seawall</groupId>
    <artifactId>seawall-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>seawall-sql</artifactId>
  <name>Seawall SQL</name>
  <description>Entries that follow the SQL that they were read with.</description>

  <dependencies>
    <dependency>
      <groupId>dev.seawall</groupId>
      <artifactId>seawall-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.jsqlparser</groupId>
      <artifactId>jsqlparser</artifactId>
      <version>5.3</version>
      <exclusions>
        <exclusion>
          <groupId>org.openjdk.jmh</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>net.ttddyy</groupId>
      <artifactId>datasource-proxy</artifactId>
      <version>1.11.0</version>
    </dependency>

    <dependency>
      <groupId>dev.seawall</groupId>
      <artifactId>seawall-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.seawall</groupId>
      <artifactId>seawall-jdbc</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <version>1.5.18</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <version>6.3.3</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.tomcat</groupId>
      <artifactId>tomcat-jdbc</artifactId>
      <version>10.1.55</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <version>42.7.13</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.mariadb.jdbc</groupId>
      <artifactId>mariadb-java-client</artifactId>
      <version>3.5.6</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>2.3.232</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <h2.bindAddress>127.0.0.1</h2.bindAddress>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Otherwise the last build's jar would be shaded again. -->
          <forceCreation>true</forceCreation>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>dev.seawall.sql</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <!-- Applications bring other versions of JSqlParser, and Spring Data JPA changes its behaviour when it finds one.
           So the jar holds it under another name, and the published POM omits it. Of its two licences, this takes Apache-2.0.
           The same goes for datasource-proxy, whose presence switches on other libraries' decorators. -->
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <dependencyReducedPomLocation>${project.build.directory}/published-pom.xml</dependencyReducedPomLocation>
              <artifactSet>
                <includes>
                  <include>com.github.jsqlparser:jsqlparser</include>
                  <include>net.ttddyy:datasource-proxy</include>
                </includes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>com.github.jsqlparser:jsqlparser</artifact>
                  <!-- Its jar also has JMH's resources and licence, which do not apply to these classes. -->
                  <includes>
                    <include>net/sf/jsqlparser/**/*.class</include>
                    <!-- For scanners of known advisories. -->
                    <include>META-INF/maven/**/pom.properties</include>
                  </includes>
                </filter>
                <filter>
                  <artifact>net.ttddyy:datasource-proxy</artifact>
                  <includes>
                    <include>net/ttddyy/dsproxy/**/*.class</include>
                    <include>META-INF/maven/**/pom.properties</include>
                  </includes>
                </filter>
              </filters>
              <relocations>
                <relocation>
                  <pattern>net.sf.jsqlparser</pattern>
                  <shadedPattern>dev.seawall.sql.internal.shaded</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>net.ttddyy.dsproxy</pattern>
                  <shadedPattern>dev.seawall.sql.internal.shaded.dsproxy</shadedPattern>
                </relocation>
              </relocations>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
