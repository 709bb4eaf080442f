package main

warn contains {"msg": data.advice, "owner": "tower"} if input.kind == "CronJob"
