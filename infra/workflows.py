"""What the two workflows share. JSONPath throughout, because moto runs nothing else."""

from collections.abc import Mapping

from aws_cdk import Aws, Duration, Fn
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_stepfunctions as sfn
from aws_cdk import aws_stepfunctions_tasks as tasks
from constructs import Construct

from infra.lambdas import log_group
from infra.nag import exempt_wildcard
from infra.storage import WORK, Storage

EXECUTION = f"arn:{Aws.PARTITION}:states:{Aws.REGION}:{Aws.ACCOUNT_ID}:execution"
_LAMBDA_FAULTS = [
    "Lambda.AWSLambdaException",
    "Lambda.ClientExecutionTimeoutException",
    "Lambda.SdkClientException",
    "Lambda.ServiceException",
]


def retry(task: sfn.TaskStateBase, errors: list[str], attempts: int) -> None:
    task.add_retry(
        errors=errors,
        max_attempts=attempts,
        interval=Duration.seconds(2),
        backoff_rate=2,
        max_delay=Duration.minutes(2),
        jitter_strategy=sfn.JitterType.FULL,
    )


def invoke(
    scope: Construct,
    name: str,
    function: lambda_.Function,
    payload: Mapping[str, object] | None = None,
    result_path: str | None = None,
) -> tasks.LambdaInvoke:
    """A state whose result is what the handler returned."""
    task = tasks.LambdaInvoke(
        scope,
        name,
        lambda_function=function,
        payload=sfn.TaskInput.from_object(payload) if payload else None,
        payload_response_only=True,
        result_path=result_path,
        retry_on_service_exceptions=False,
    )
    retry(task, ["TransientError", *_LAMBDA_FAULTS], 6)
    # A new account may run ten Lambdas at once, so a burst may wait its turn for about three hours.
    retry(task, ["Lambda.TooManyRequestsException"], 200)
    exempt_wildcard(scope, f"{function.function_arn}:*", "The CDK adds the function's versions.")
    return task


def distributed_map(
    scope: Construct, name: str, storage: Storage, items_key_path: str, concurrency: int
) -> sfn.DistributedMap:
    """Over a JSON array in the bucket. A failed item stops no other, so the next state must count them."""
    bucket = storage.bucket
    objects = f"arn:{Aws.PARTITION}:s3:::{bucket.bucket_name}/*"
    exempt_wildcard(
        scope, objects, "The CDK lets a map read its items and write its results anywhere in the bucket."
    )
    return sfn.DistributedMap(
        scope,
        name,
        item_reader=sfn.S3JsonItemReader(bucket=bucket, key=sfn.JsonPath.string_at(items_key_path)),
        # Together the items' results could pass the limit of 256 KB.
        result_writer_v2=sfn.ResultWriterV2(bucket=bucket, prefix=f"{WORK}results"),
        result_path=sfn.JsonPath.DISCARD,
        max_concurrency=concurrency,
        tolerated_failure_count=1_000_000,
    )


def state_machine(scope: Construct, chain: sfn.IChainable, timeout: Duration) -> sfn.StateMachine:
    # Each group outside this prefix takes room in one account-wide policy of 5,120 characters.
    logs = log_group(scope, "Logs", f"/aws/vendedlogs/states/{Aws.STACK_NAME}-{scope.node.id}")
    machine = sfn.StateMachine(
        scope,
        "Machine",
        definition_body=sfn.DefinitionBody.from_chainable(chain),
        timeout=timeout,
        tracing_enabled=True,
        logs=sfn.LogOptions(destination=logs, level=sfn.LogLevel.ALL),
    )
    exempt_wildcard(machine, "*", "Log delivery and X-Ray cannot be limited to a resource.")
    name = Fn.select(6, Fn.split(":", machine.state_machine_arn))
    for children in (":*", "/*:*"):
        exempt_wildcard(machine, f"{EXECUTION}:{name}{children}", "A map's own child executions.")
    return machine
