//! `dryfit --cluster` and `kubectl dryfit`, against the real API server.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use dryfit_conformance::control_plane::{find_program, free_port};
use serde_json::{Value, json};

use crate::ensure_eq;
use crate::harness::objects::*;
use crate::harness::{Json, Run, World, chart, controller, dryfit};

fn findings<'a>(report: &'a Value, code: &str) -> Vec<&'a str> {
    report["findings"].items().iter().filter(|it| it["code"] == code).map(|it| it["message"].text()).collect()
}

fn problems(report: &Value) -> Vec<&str> {
    let problems = report["findings"].items().iter().filter(|it| it["severity"] != "note");
    problems.map(|it| it["message"].text()).collect()
}

pub fn files_are_laid_over_the_cluster(world: &mut World) -> Result<()> {
    let mut web = deployment("web", 3, "500m");
    web["spec"]["template"]["spec"]["containers"][0]["env"] =
        json!([{"name": "PASSWORD", "value": "hunter2"}]);
    let applied = [class("general"), small_pool(), web.clone()];
    world.create(&applied)?;
    let controller = world.run(chart::PROVISION)?;
    world.wait_until_running("web", 3)?;
    controller.stop()?;

    // Applying what is there changes nothing.
    for files in [&[][..], &applied] {
        let run = world.dryfit(
            if files.is_empty() { "plan --cluster -o json" } else { "plan --cluster - -o json" },
            files,
        )?;
        let plan = run.json()?;
        ensure_eq!((run.status, problems(&plan), findings(&plan, "rollout")), (0, vec![], vec![]));
        ensure_eq!(
            (&plan["region"], &plan["summary"]["pods"], &plan["summary"]["newNodes"]),
            (&json!("eu-north-1"), &json!(0), &json!(0))
        );
        run.ensure_said(
            "It does not serve these kinds: Provisioner, NodeClass, AWSNodeTemplate, CapacityBuffer.",
        )?;
        run.ensure_said("Not using the live catalog of dryfit/dryfit")?;
    }

    let plan = world.dryfit("plan --cluster - -o json", &[deployment("web", 3, "3")])?.json()?;
    ensure_eq!((findings(&plan, "rollout").len(), findings(&plan, "duplicate-object").len()), (1, 0));
    ensure_eq!((&plan["summary"]["scheduled"], &plan["summary"]["newNodes"]), (&json!(3), &json!(3)));
    // Two of the user's own are still a slip.
    let twice = world.dryfit("plan --cluster - -o json", &[web.clone(), web.clone()])?.json()?;
    ensure_eq!(findings(&twice, "duplicate-object").len(), 1);

    let worse = world.dryfit("diff --cluster - -o json", &[deployment("web", 3, "30")])?;
    ensure_eq!(
        (worse.status, &worse.json()?["old"]["summary"]["pending"], &worse.json()?["worse"]),
        (1, &json!(0), &json!(true))
    );
    ensure_eq!(world.dryfit("diff --cluster -", &applied)?.status, 0);
    let misspelt = with(deployment("api", 1, "3"), "nodeSelector", json!({CAPACITY_TYPE: "ondemand"}));
    let fixed = world.dryfit("fix --cluster -", &[misspelt])?;
    ensure!(
        fixed.status == 0 && fixed.stdout.contains("on-demand") && !fixed.stdout.contains("NodePool"),
        "{fixed:?}"
    );
    let types = world.dryfit("types --cluster -o json", &[])?.json()?;
    ensure_eq!(
        types["types"].items().iter().map(|it| it["name"].text()).collect::<Vec<_>>(),
        ["c5.xlarge", "m5.large", "m5.xlarge"]
    );
    let export = world.dryfit("export --cluster", &[])?.stdout;
    ensure!(export.contains("kind: NodeClaim") && !export.contains("hunter2"), "{export}");
    world.dryfit("plan --cluster", &[web])?.ensure_said("Standard input is not read")?;

    // kubectl finds the plugin on PATH, and that needs no --cluster.
    let mut kubectl = Command::new(find_program("kubectl")?);
    kubectl
        .env_clear()
        .env("PATH", dryfit()?.parent().context("no folder")?)
        .env("KUBECONFIG", world.plane.kubeconfig());
    let explanation =
        Run::of(kubectl.args(["dryfit", "explain", "--workload", "web", "-o", "json"]), &[])?.json()?;
    ensure_eq!(explanation["workloads"][0]["id"], "default/web");
    Ok(())
}

pub fn an_applied_object_keeps_its_status(world: &mut World) -> Result<()> {
    let zone = |name: &str| json!({"id": format!("subnet-{name}"), "zone": format!("eu-north-1{name}")});
    let mut stored_class = class("general");
    stored_class["status"] = json!({"subnets": [zone("b"), zone("c")]});
    let storage = json!({"storage": "1Gi"});
    let claim = json!({
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {"name": "data"},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": storage}},
    });
    let mut bound = claim.clone();
    bound["spec"]["volumeName"] = json!("data");
    bound["metadata"]["annotations"] = json!({"pv.kubernetes.io/bind-completed": "yes"});
    let term = json!({"matchExpressions": [{"key": ZONE, "operator": "In", "values": ["eu-north-1c"]}]});
    let volume = json!({
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": "data"},
        "spec": {
            "accessModes": ["ReadWriteOnce"],
            "capacity": storage,
            "csi": {"driver": "ebs.csi.aws.com", "volumeHandle": "vol-0"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
        },
    });
    let template =
        with(deployment("once", 1, "1"), "restartPolicy", json!("Never"))["spec"]["template"].take();
    let job = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "once"}, "spec": {"template": template}});
    world.create(&[stored_class, small_pool(), bound, volume, job.clone()])?;
    let pod = world.wait("the Job's pod", || Ok(world.pods("once")?.pop()))?;
    world.client().patch_status(&pod, &json!({"phase": "Succeeded"}))?;
    world.until("the Job to finish", || Ok(world.client().get(&job)?.is_some_and(|it| it.is("Complete"))))?;

    let zones = |files: &[Value]| -> Result<(Vec<String>, Value)> {
        let plan = world.dryfit("plan --cluster - -o json", files)?.json()?;
        let new = plan["nodes"].items().iter().filter(|it| it["new"] == true);
        Ok((new.map(|it| it["zone"].text().into()).collect(), plan))
    };
    let volumes = json!([{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]);
    let (found, plan) = zones(&[claim, job, with(deployment("db", 1, "1"), "volumes", volumes)])?;
    ensure_eq!((found, &plan["summary"]["pods"]), (vec!["eu-north-1c".to_owned()], &json!(1)));

    // The class has no subnet in zone a, unless it selects others.
    let in_a = with(deployment("web", 1, "1"), "nodeSelector", json!({ZONE: "eu-north-1a"}));
    let mut class = class("general");
    ensure_eq!(zones(&[class.clone(), in_a.clone()])?.1["summary"]["pending"], 1);
    class["spec"]["subnetSelectorTerms"] = json!([{"tags": {"tier": "private"}}]);
    let (found, plan) = zones(&[class, in_a])?;
    ensure_eq!(found, ["eu-north-1a"]);
    ensure!(problems(&plan).iter().any(|it| it.contains("selects other subnets")), "{:?}", problems(&plan));
    Ok(())
}

pub fn lists_are_paged_and_forbidden_kinds_are_said(world: &mut World) -> Result<()> {
    const OBJECTS: usize = 501;
    let template = deployment("web", 1, "1")["spec"]["template"].take();
    let object = |at| json!({"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": format!("t{at}")}, "template": template});
    world.create(&(0..OBJECTS).map(object).collect::<Vec<_>>())?;
    let rules = json!([{"apiGroups": ["", "karpenter.sh", "karpenter.k8s.aws"], "resources": ["*"], "verbs": ["list"]}]);
    let rbac = "rbac.authorization.k8s.io";
    let access = [
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "viewer", "namespace": "kube-public"}}),
        json!({"apiVersion": format!("{rbac}/v1"), "kind": "ClusterRole", "metadata": {"name": "viewer"}, "rules": rules}),
        json!({
            "apiVersion": format!("{rbac}/v1"),
            "kind": "ClusterRoleBinding",
            "metadata": {"name": "viewer"},
            "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": "viewer"},
            "subjects": [{"kind": "ServiceAccount", "name": "viewer", "namespace": "kube-public"}],
        }),
    ];
    world.create(&access)?;
    let kubeconfig = world.plane.kubeconfig_of("kube-public", "viewer")?;
    let flags = format!("--kubeconfig {}", kubeconfig.display());

    let mut web = deployment("web", 1, "1");
    web["metadata"]["namespace"].take();
    let run = world.dryfit(&format!("plan {flags} - -o json"), &[web])?;
    run.ensure_said("You may not list these kinds: Deployment, StatefulSet, ReplicaSet, DaemonSet, Job,")?;
    let plan = run.json()?;
    for words in
        ["does not let you list Deployment, StatefulSet", "Neither the cluster nor the input has a NodePool"]
    {
        ensure!(problems(&plan).iter().any(|it| it.contains(words)), "{:?}", problems(&plan));
    }
    // The context's namespace, as for kubectl.
    ensure!(
        plan["workloads"].items().iter().any(|it| it["id"] == "kube-public/web"),
        "{}",
        plan["workloads"]
    );
    let requests = world.audit.requests()?;
    ensure_eq!(requests.iter().filter(|it| it.resource == "podtemplates").count(), 2);
    let improper = requests
        .iter()
        .find(|it| it.is_write() || it.uri.contains("secrets") || it.uri.contains("configmaps"));
    ensure!(improper.is_none(), "{improper:?}");
    ensure_eq!(
        world.dryfit(&format!("export {flags}"), &[])?.stdout.matches("kind: PodTemplate").count(),
        OBJECTS
    );

    access.iter().try_for_each(|object| world.client().delete(object))?;
    world.client().call("DELETE", "/api/v1/namespaces/default/podtemplates", None)?;
    world.audit.forget()
}

pub fn a_wrong_context_or_a_dead_server_is_an_error(world: &mut World) -> Result<()> {
    let mut kubeconfig: Value = serde_json::from_slice(&fs::read(world.plane.kubeconfig())?)?;
    let dead = format!("https://127.0.0.1:{}", free_port()?);
    let mut add = |list: &str, entry: Value| kubeconfig[list].as_array_mut().map(|it| it.push(entry));
    add(
        "clusters",
        json!({"name": "dead", "cluster": {"server": dead, "certificate-authority": world.plane.folder().join("tls.crt")}}),
    );
    add("users", json!({"name": "expired", "user": {"token": "expired"}}));
    add("contexts", json!({"name": "dead", "context": {"cluster": "dead", "user": "test"}}));
    add("contexts", json!({"name": "expired", "context": {"cluster": "test", "user": "expired"}}));
    for (name, script) in [("garbled", "echo '{token: hunter2'"), ("failing", "echo hunter2; exit 3")] {
        let plugin = json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "/bin/sh", "args": ["-c", script]});
        add("users", json!({"name": name, "user": {"exec": plugin}}));
        add("contexts", json!({"name": name, "context": {"cluster": "test", "user": name}}));
    }
    let file = |name: &str, text: String| {
        let path = world.plane.folder().join(name);
        fs::write(&path, text).map(|()| path.display().to_string())
    };
    let (several, broken) = (
        file("several", kubeconfig.to_string())?,
        file("broken", "users: [{user: {token: hunter2\n".into())?,
    );
    for (arguments, words) in [
        (
            format!("plan --kubeconfig {several} --context prod"),
            "no context \"prod\". It has test, dead, expired, garbled, failing.",
        ),
        (
            format!("plan --kubeconfig {several} --context dead"),
            &format!("Cannot read context dead at {dead}: Connection refused"),
        ),
        (format!("plan --kubeconfig {several} --context expired"), "(HTTP 401). Log in again."),
        (format!("plan --kubeconfig {several} --context garbled"), "other than an ExecCredential"),
        (format!("plan --kubeconfig {several} --context failing"), "plugin /bin/sh failed (exit status: 3)"),
        (format!("plan --kubeconfig {several}.absent"), "Cannot read the kubeconfig"),
        (format!("plan --kubeconfig {broken}"), "The kubeconfig is not valid."),
        ("fix --cluster".into(), "never the cluster"),
        ("plan --cluster -".into(), "Nothing to plan"),
    ] {
        let run = world.dryfit(&arguments, &[])?;
        run.ensure_said(words)?;
        ensure!(run.status == 2 && run.stdout.is_empty() && !run.stderr.contains("hunter2"), "{run:?}");
    }
    let mut command = Command::new(controller::binary());
    let run = Run::of(command.env_clear().env("KUBECONFIG", broken).args(["run", "--disable-aws"]), &[])?;
    run.ensure_said("the kubeconfig is not valid")?;
    ensure!(run.status == 1 && !format!("{run:?}").contains("hunter2"), "{run:?}");
    Ok(())
}
