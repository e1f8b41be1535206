# No container engine has built or run this file. See docs/install.md.

FROM maven:3-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN mvn -B -q -Dquick -DskipTests -pl cli,server -am package

FROM eclipse-temurin:17-jre
COPY bin /opt/loam/bin
COPY LICENSE /opt/loam/
COPY --from=build /source/cli/target/lib /opt/loam/lib/cli
COPY --from=build /source/server/target/lib /opt/loam/lib/server
# A platform that picks the uid itself gives it the group 0, so the volume is that group's.
RUN useradd --uid 10001 --gid 0 --create-home loam && install -d -m 770 /var/lib/loam
USER 10001
ENV PATH=/opt/loam/bin:$PATH LOAM_STORE=/var/lib/loam
VOLUME /var/lib/loam
EXPOSE 7373
ENTRYPOINT ["loam-server", "--listen", "0.0.0.0:7373"]
